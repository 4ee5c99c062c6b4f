// Which player, opponent and event make good examples? The busiest, whom they beat most often,
// and where they played most.
// Parameters: dataset
// Columns: player, opponent, event
MATCH (me:ChessgraphPlayer {dataset: $dataset}) WHERE me:Player
WITH me ORDER BY me.games DESC, me.id LIMIT 1
MATCH (me)-[g:PLAYED]-(other)
WITH me, other, collect(g) AS games,
  count(CASE WHEN g.score = CASE startNode(g) WHEN me THEN 1 ELSE 0 END THEN 1 END) AS wins
ORDER BY wins DESC, size(games) DESC, other.id LIMIT 1
MATCH (me)-[g:PLAYED]-()
WITH me, other, coalesce(g.event, '') AS event, count(*) AS played
ORDER BY played DESC, event LIMIT 1
RETURN me.id AS player, other.id AS opponent, event
