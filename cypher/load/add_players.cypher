// Create players. They become :Player when their games are counted.
// Parameters: dataset; ids, names, fideIds (one entry a player)
// Columns: nodes (element ids, in the same order)
UNWIND range(0, size($ids) - 1) AS i
CREATE (p:ChessgraphPlayer {dataset: $dataset, id: $ids[i], name: $names[i], fideId: $fideIds[i]})
RETURN collect(elementId(p)) AS nodes
