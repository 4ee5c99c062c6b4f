// Against whom does a player have the worst record?
// The results are the player's. The `deficit` is losses less wins.
// Parameters:
//   player: player. The sufferer.
//   limit: number = 20, at most 100000. The most rows.
// Columns: id, name, games, wins, draws, losses, deficit
// Picture: star
MATCH (me:ChessgraphPlayer {dataset: $dataset, id: $player})-[g:PLAYED]-(p:ChessgraphPlayer)
WITH p, CASE startNode(g) WHEN me THEN g.score ELSE 1 - g.score END AS score
WITH p, count(*) AS games, count(CASE score WHEN 1 THEN 1 END) AS wins,
  count(CASE score WHEN 0 THEN 1 END) AS losses
WHERE losses > wins
RETURN p.id AS id, p.name AS name, games, wins, games - wins - losses AS draws, losses,
  losses - wins AS deficit
ORDER BY deficit DESC, games, id LIMIT $limit
