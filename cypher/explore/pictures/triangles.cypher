// Draws the games along the three sides of each row's cycle.
UNWIND [[a_id, b_id], [b_id, c_id], [c_id, a_id]] AS side
WITH DISTINCT side
MATCH (p:ChessgraphPlayer {dataset: $dataset, id: side[0]})
USING INDEX SEEK p:ChessgraphPlayer(dataset, id)
MATCH (other:ChessgraphPlayer {dataset: $dataset, id: side[1]})
USING INDEX SEEK other:ChessgraphPlayer(dataset, id)
RETURN [path = (p)-[:PLAYED]-(other) | path][..20] AS paths
