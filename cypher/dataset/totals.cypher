// How many players and games has a dataset?
// Parameters: dataset
// Columns: players, games
MATCH (p:ChessgraphPlayer {dataset: $dataset})
WHERE p.games > 0
RETURN count(p) AS players, sum(p.games) / 2 AS games
