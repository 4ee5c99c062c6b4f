// Whom has a player met, and whom have they met?
// Opponents come first, by games; the results are the player's. Then come their opponents, by the
// number of `links`: opponents whom they share with the player.
// Parameters:
//   player: player. The centre.
//   depth: number = 1, at most 2. 1 for opponents, 2 for their opponents too.
//   limit: number = 30, at most 2000. The most rows.
// Columns: id, name, distance, games, wins, draws, losses, links
// Picture: star
MATCH (me:ChessgraphPlayer {dataset: $dataset, id: $player})-[g:PLAYED]-(p:ChessgraphPlayer)
WITH me, p, CASE startNode(g) WHEN me THEN g.score ELSE 1 - g.score END AS score
WITH me, p, collect(score) AS scores
ORDER BY size(scores) DESC, p.id LIMIT $limit
WITH me, collect(p) AS opponents, collect({player: p, scores: scores}) AS records
CALL (me, opponents, records) {
  UNWIND records AS record
  RETURN record.player AS p, 1 AS distance, record.scores AS scores, null AS links
  UNION ALL
  // The second ring is searched only if the first leaves room, so its cost is bounded.
  UNWIND CASE WHEN $depth > 1 AND size(opponents) < $limit THEN opponents END AS link
  MATCH (link)-[:PLAYED]-(p:ChessgraphPlayer)
  WITH me, opponents, p, count(DISTINCT link) AS links
  WHERE p <> me AND NOT p IN opponents
  RETURN p, 2 AS distance, [] AS scores, links
}
WITH p, distance, scores, links
ORDER BY distance, size(scores) DESC, links DESC, p.id LIMIT $limit
RETURN p.id AS id, p.name AS name, distance, size(scores) AS games,
  size([s IN scores WHERE s = 1]) AS wins, size([s IN scores WHERE s = 0.5]) AS draws,
  size([s IN scores WHERE s = 0]) AS losses, links
