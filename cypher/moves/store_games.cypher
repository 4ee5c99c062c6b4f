// Put how well some games were played on their edges. A null removes what was there.
// Parameters: dataset, games (maps of key and values, a map of properties)
UNWIND $games AS game
MATCH ()-[g:PLAYED {key: game.key}]->()
USING INDEX SEEK g:PLAYED(key)
WITH game, g, startNode(g) AS white
WHERE white:ChessgraphPlayer AND white.dataset = $dataset
SET g += game.values
