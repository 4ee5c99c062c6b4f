// Become the only command that may write to a dataset, creating it if need be. It has no
// revision, and so counts as absent, until its first change is finished.
// Parameters: dataset, format, writer
MERGE (d:ChessgraphDataset {name: $dataset})
ON CREATE SET d:Dataset, d.format = $format
SET d.writer = $writer
