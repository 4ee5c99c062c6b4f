// Keep a fitted model, in place of the last of its name. Null data keeps none.
// Parameters: dataset, name, data
OPTIONAL MATCH (old:ChessgraphModel {dataset: $dataset, name: $name})
DELETE old
WITH count(*) AS deleted WHERE $data IS NOT NULL
CREATE (:ChessgraphModel {dataset: $dataset, name: $name, data: $data})
