// Which players have games?
// Parameters: dataset
// Columns: ids, nodes (element ids), games
MATCH (p:ChessgraphPlayer {dataset: $dataset})
WHERE p.games > 0
RETURN collect(p.id) AS ids, collect(elementId(p)) AS nodes, collect(p.games) AS games
