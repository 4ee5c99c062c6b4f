// Who may write to a dataset? Every write starts here, and so holds the node until it ends.
// Parameters: dataset
// Columns: writer
MATCH (d:ChessgraphDataset {name: $dataset})
SET d.waited = true
REMOVE d.waited
RETURN d.writer AS writer
