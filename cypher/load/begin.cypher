// Record a load before its first game is written. The dataset's `unfinished` names it meanwhile.
// Parameters: dataset, load (its properties)
CREATE (l:Load:ChessgraphLoad {dataset: $dataset, at: datetime()})
SET l += $load
