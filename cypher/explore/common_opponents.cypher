// How have two players done against the opponents that they share?
// Those whom both have met most come first.
// Parameters:
//   player: player. The first: `games` and `points` are theirs.
//   opponent: player. The second: `opponent_games` and `opponent_points` are theirs.
//   limit: number = 20, at most 100000. The most rows.
// Columns: id, name, games, points, opponent_games, opponent_points
// Picture: shared
UNWIND [[$player, true], [$opponent, false]] AS side
MATCH (one:ChessgraphPlayer {dataset: $dataset, id: side[0]})-[g:PLAYED]-(p:ChessgraphPlayer)
USING INDEX SEEK one:ChessgraphPlayer(dataset, id)
WITH p, side[1] AS first, CASE startNode(g) WHEN one THEN g.score ELSE 1 - g.score END AS score
WITH p, count(CASE WHEN first THEN 1 END) AS games, sum(CASE WHEN first THEN score END) AS points,
  count(CASE WHEN NOT first THEN 1 END) AS opponent_games,
  sum(CASE WHEN NOT first THEN score END) AS opponent_points
WHERE games > 0 AND opponent_games > 0
RETURN p.id AS id, p.name AS name, games, points, opponent_games, opponent_points
ORDER BY games * opponent_games DESC, id LIMIT $limit
