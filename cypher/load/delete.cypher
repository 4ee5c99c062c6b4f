// Delete the record of a load.
// Parameters: dataset, load
MATCH (l:ChessgraphLoad {dataset: $dataset, id: $load})
DETACH DELETE l
