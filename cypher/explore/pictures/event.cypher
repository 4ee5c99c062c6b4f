// Draws the event's games among the players of the rows.
MATCH (p:ChessgraphPlayer {dataset: $dataset, id: id})
USING INDEX SEEK p:ChessgraphPlayer(dataset, id)
WITH collect(p) AS field
UNWIND field AS p
OPTIONAL MATCH path = (p)-[g:PLAYED]->(other)
WHERE other IN field AND coalesce(g.event, '') = $event
  AND ($date IS NULL OR g.date STARTS WITH $date)
RETURN p, collect(path)[..50] AS paths
