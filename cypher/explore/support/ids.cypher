// What are the ids of all of a dataset's players, with or without games?
// Parameters: dataset
// Columns: ids
MATCH (p:ChessgraphPlayer {dataset: $dataset})
RETURN collect(p.id) AS ids
