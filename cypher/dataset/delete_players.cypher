// Delete some of a dataset's players.
// Parameters: dataset, limit
// Columns: deleted
MATCH (p:ChessgraphPlayer {dataset: $dataset})
WITH p LIMIT $limit
DETACH DELETE p
RETURN count(*) AS deleted
