// Which of some players met, and with which colours?
// Parameters: dataset, ids
// Columns: white, black
UNWIND $ids AS id
MATCH (p:ChessgraphPlayer {dataset: $dataset, id: id})-[g:PLAYED]-(:ChessgraphPlayer)
USING INDEX SEEK p:ChessgraphPlayer(dataset, id)
RETURN DISTINCT startNode(g).id AS white, endNode(g).id AS black
