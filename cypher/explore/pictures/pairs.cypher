// Draws the games between the two players of each row.
MATCH (p:ChessgraphPlayer {dataset: $dataset, id: id})
USING INDEX SEEK p:ChessgraphPlayer(dataset, id)
MATCH (other:ChessgraphPlayer {dataset: $dataset, id: rival_id})
USING INDEX SEEK other:ChessgraphPlayer(dataset, id)
RETURN [path = (p)-[:PLAYED]-(other) | path][..20] AS paths
