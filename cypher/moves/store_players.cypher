// Put intrinsic ratings on some players. A null removes what was there.
// Parameters: dataset, players (maps of id and values, a map of properties)
UNWIND $players AS player
MATCH (p:ChessgraphPlayer {dataset: $dataset, id: player.id})
USING INDEX SEEK p:ChessgraphPlayer(dataset, id)
SET p += player.values
