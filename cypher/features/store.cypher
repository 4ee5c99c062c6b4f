// Put values on the players of a dataset. The nulls of `blank` first remove the old ones.
// Parameters: dataset, values (player id to a map of properties), blank
MATCH (p:ChessgraphPlayer {dataset: $dataset})
SET p += $blank, p += coalesce($values[p.id], {})
