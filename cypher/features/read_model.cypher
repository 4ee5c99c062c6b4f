// What is the stored model of this name?
// Parameters: dataset, name
// Columns: data
MATCH (m:ChessgraphModel {dataset: $dataset, name: $name})
RETURN m.data AS data
