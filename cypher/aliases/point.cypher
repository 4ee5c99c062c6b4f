// Say whom some players are merged into, and by which merge. Nulls part them again.
// Parameters: dataset, ids, targets (one entry a player), merge
UNWIND range(0, size($ids) - 1) AS i
MATCH (p:ChessgraphPlayer {dataset: $dataset, id: $ids[i]})
USING INDEX SEEK p:ChessgraphPlayer(dataset, id)
SET p.mergedInto = $targets[i], p.merge = $merge
