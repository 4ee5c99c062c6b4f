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
WITH me, collect({player: p, scores: scores}) AS records
UNWIND records AS record
// The second ring is searched only if the first leaves room, so its cost is bounded.
WITH me, record, CASE WHEN $depth > 1 AND size(records) < $limit THEN record.player END AS link
UNWIND [record] + COLLECT {
  MATCH (link)-[:PLAYED]-(p:ChessgraphPlayer) WHERE p <> me RETURN DISTINCT {player: p}
} AS met
WITH met.player AS p, collect(met.scores)[0] AS scores, count(*) AS links
WITH p, CASE WHEN scores IS NULL THEN 2 ELSE 1 END AS distance, coalesce(scores, []) AS scores,
  CASE WHEN scores IS NULL THEN links END AS links
ORDER BY distance, size(scores) DESC, links DESC, p.id LIMIT $limit
RETURN p.id AS id, p.name AS name, distance, size(scores) AS games,
  size([s IN scores WHERE s = 1]) AS wins, size([s IN scores WHERE s = 0.5]) AS draws,
  size([s IN scores WHERE s = 0]) AS losses, links
