// Draws the five busiest players of each row's community, and their games with one another.
WITH collect(community) AS shown
MATCH (p:ChessgraphPlayer {dataset: $dataset}) WHERE p.community IN shown
WITH p ORDER BY p.games DESC, p.id
WITH p.community AS community, collect(p)[..5] AS members
UNWIND members AS p
OPTIONAL MATCH path = (p)-[:PLAYED]->(other) WHERE other IN members
RETURN p, collect(path)[..50] AS paths
