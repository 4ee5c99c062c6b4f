// Which datasets are there?
// Columns: name, format
MATCH (d:ChessgraphDataset)
RETURN d.name AS name, d.format AS format
ORDER BY name
