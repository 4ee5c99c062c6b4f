// What is known of a dataset? The SET, which is rolled back, waits for a write that a dead
// command left on its way to the disk.
// Parameters: dataset
// Columns: header
MATCH (d:ChessgraphDataset {name: $dataset})
SET d.waited = true
REMOVE d.waited
RETURN properties(d) AS header
