// Put values on every player of a dataset. One who is not in `values` gets `blank`, whose nulls
// remove what was there.
// Parameters: dataset, values (player id to a map of properties), blank
MATCH (p:ChessgraphPlayer {dataset: $dataset})
SET p += coalesce($values[p.id], $blank)
