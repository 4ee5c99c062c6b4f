// Draws the games of the rows.
MATCH path = (p)-[g:PLAYED {key: key}]->()
USING INDEX SEEK g:PLAYED(key)
WHERE p.dataset = $dataset
RETURN path
