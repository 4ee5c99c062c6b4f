// Which games did one player have, with either colour?
// Parameters: dataset, id, properties (their names)
// Columns: rows (lists of White's id, Black's id and the properties)
MATCH (:ChessgraphPlayer {dataset: $dataset, id: $id})-[g:PLAYED]-(:ChessgraphPlayer)
RETURN collect([startNode(g).id, endNode(g).id] + [property IN $properties | g[property]]) AS rows
