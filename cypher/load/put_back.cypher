// Bring back games that were set aside.
// Parameters: edges (element ids)
// Columns: players (the ids at both ends)
UNWIND $edges AS edge
MATCH (white)-[aside]->(black) WHERE elementId(aside) = edge
CREATE (white)-[g:PLAYED]->(black)
SET g = properties(aside)
REMOVE g.keptAs, g.merge
DELETE aside
RETURN collect(white.id) + collect(black.id) AS players
