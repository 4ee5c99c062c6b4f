// Count some players' games again. Only someone with games is a :Player.
// Parameters: dataset, ids
UNWIND $ids AS id
MATCH (p:ChessgraphPlayer {dataset: $dataset, id: id})
USING INDEX SEEK p:ChessgraphPlayer(dataset, id)
WITH p, COUNT { (p)-[:PLAYED]-() } AS games
SET p.games = games
FOREACH (_ IN CASE WHEN games > 0 THEN [1] ELSE [] END | SET p:Player)
FOREACH (_ IN CASE WHEN games = 0 THEN [1] ELSE [] END | REMOVE p:Player)
