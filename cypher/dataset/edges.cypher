// Which edges did a load bring, or all loads if it is null? Games set aside are included.
// Parameters: dataset, load
// Columns: edges
MATCH (:ChessgraphPlayer {dataset: $dataset})-[g:PLAYED|SET_ASIDE]->()
WHERE $load IS NULL OR g.load = $load
RETURN collect(elementId(g)) AS edges
