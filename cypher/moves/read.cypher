// What are the moves of the games with these keys?
// Parameters: dataset, keys
// Columns: key, moves
UNWIND $keys AS key
MATCH ()-[g:PLAYED {key: key}]->()
USING INDEX SEEK g:PLAYED(key)
WITH key, g, startNode(g) AS white
WHERE white:ChessgraphPlayer AND white.dataset = $dataset
RETURN key, g.moves AS moves
