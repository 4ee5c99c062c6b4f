// What is stored on the players who have games?
// Parameters: dataset, properties (their names)
// Columns: rows (one list of values a player)
MATCH (p:ChessgraphPlayer {dataset: $dataset})
WHERE p.games > 0
RETURN collect([property IN $properties | p[property]]) AS rows
