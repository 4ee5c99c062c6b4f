// Which of some players met, and with which colours?
// Parameters: dataset, ids
// Columns: white, black
UNWIND $ids AS id
MATCH (:ChessgraphPlayer {dataset: $dataset, id: id})-[g:PLAYED]-(:ChessgraphPlayer)
RETURN DISTINCT startNode(g).id AS white, endNode(g).id AS black
