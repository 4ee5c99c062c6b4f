// Draws the players of the rows, and their games with each of the two.
MATCH (p:ChessgraphPlayer {dataset: $dataset, id: id})
USING INDEX SEEK p:ChessgraphPlayer(dataset, id)
MATCH (one:ChessgraphPlayer {dataset: $dataset}) WHERE one.id IN [$player, $opponent]
RETURN [path = (p)-[:PLAYED]-(one) | path][..20] AS paths
