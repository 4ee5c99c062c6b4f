// Draws the players of the rows, and their games with one another.
MATCH (p:ChessgraphPlayer {dataset: $dataset, id: id})
USING INDEX SEEK p:ChessgraphPlayer(dataset, id)
WITH collect(p) AS field
UNWIND field AS p
OPTIONAL MATCH path = (p)-[:PLAYED]->(other) WHERE other IN field
RETURN p, collect(path)[..50] AS paths
