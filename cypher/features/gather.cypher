// Give each player a working node with one list entry a game, so that a round of a loop reads
// no edges. The transaction is never committed.
// `over` compares ISO dates with '~' after them, which makes a vague date sort as its last day.
// Parameters: dataset, position (player id to place in the vectors), lastDate and lastMonth (of
//             the games in view; null for all), eps
// Columns: active (the positions of those with games in view), oldest, newest (months)
MATCH (p:ChessgraphPlayer {dataset: $dataset})
WHERE p.games > 0
CALL (p) {
  MATCH (p)-[g:PLAYED]-(opponent:ChessgraphPlayer)
  WHERE $lastMonth IS NULL OR coalesce(g.date + '~' <= $lastDate + '~', g.month <= $lastMonth, true)
  WITH $position[opponent.id] AS opponent, startNode(g) = p AS white, g.score AS score,
       toFloat(coalesce(g.month, 12 * toInteger(g.date) + 5.5)) AS month
  RETURN collect(opponent) AS opponents,
         collect(CASE WHEN white THEN score ELSE 1 - score END) AS scores,
         collect(CASE WHEN white THEN score ELSE 1 - score + $eps END) AS got,
         collect(CASE WHEN white THEN 1 - score + $eps ELSE score END) AS gave,
         collect(coalesce(month, -Infinity)) AS months, min(month) AS first, max(month) AS last
}
WITH * WHERE size(opponents) > 0
CREATE (w:ChessgraphWork {
  position: $position[p.id], opponents: opponents, scores: scores, got: got, gave: gave,
  months: months
})
RETURN collect(w.position) AS active, min(first) AS oldest, max(last) AS newest
