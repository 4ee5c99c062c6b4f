// Change what is known of a dataset. A null removes the property.
// Parameters: dataset, changes
// Columns: header
MATCH (d:ChessgraphDataset {name: $dataset})
SET d += $changes
RETURN properties(d) AS header
