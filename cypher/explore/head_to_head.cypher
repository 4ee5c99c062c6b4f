// Which games have two players had, the latest first?
// `result` is the player's, and `score` is White's.
// Parameters:
//   player: player. From whose side the results are seen.
//   opponent: player. The other one.
//   limit: number = 200, at most 100000. The most rows.
// Columns: date, event, round, white_id, white, black_id, black, score, result, key
// Picture: games
MATCH (me:ChessgraphPlayer {dataset: $dataset, id: $player})
MATCH (other:ChessgraphPlayer {dataset: $dataset, id: $opponent})
WITH me, other LIMIT 1
MATCH (me)-[g:PLAYED]-(other)
WITH me, g, startNode(g) AS w, endNode(g) AS b
ORDER BY coalesce(g.month, -1) DESC, g.date DESC, g.time DESC, g.load DESC, g.file DESC, g.line DESC
LIMIT $limit
RETURN coalesce(g.date, toString(g.month)) AS date, g.event AS event, g.round AS round,
  w.id AS white_id, w.name AS white, b.id AS black_id, b.name AS black, g.score AS score,
  CASE WHEN g.score = 0.5 THEN 'draw' WHEN (g.score = 1) = (w = me) THEN 'win' ELSE 'loss' END
    AS result,
  g.key AS key
