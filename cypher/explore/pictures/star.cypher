// Draws the players of the rows, and their games with the player.
MATCH (me:ChessgraphPlayer {dataset: $dataset, id: $player})
MATCH (p:ChessgraphPlayer {dataset: $dataset, id: id})
USING INDEX SEEK p:ChessgraphPlayer(dataset, id)
RETURN p, [path = (p)-[:PLAYED]-(me) | path][..20] AS paths
