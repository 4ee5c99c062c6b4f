// Which pairs have met most often?
// The one who is ahead is named first, and the results are theirs.
// Parameters:
//   min_games: number = 2. Leave out pairs who have met less often.
//   limit: number = 20, at most 100000. The most rows.
// Columns: id, name, rival_id, rival, games, wins, draws, losses, first, last
// Picture: pairs
MATCH (one:ChessgraphPlayer {dataset: $dataset})
WHERE one.games >= $min_games
// Counting reads no property of a game: only the pairs that are shown have theirs read.
CALL (one) {
  MATCH (one)-[:PLAYED]-(other)
  WITH other, count(*) AS games
  WHERE games >= $min_games
  RETURN other, games
}
WITH one, other, games WHERE one.id < other.id
WITH one, other, games ORDER BY games DESC, one.id, other.id LIMIT $limit
CALL (one, other) {
  MATCH (one)-[g:PLAYED]-(other)
  WITH CASE startNode(g) WHEN one THEN g.score ELSE 1 - g.score END AS score,
    coalesce(g.date, g.month) AS time
  RETURN count(CASE score WHEN 1 THEN 1 END) AS won, count(CASE score WHEN 0 THEN 1 END) AS lost,
    toString(min(time)) AS first, toString(max(time)) AS last
}
WITH games, first, last,
  CASE WHEN won >= lost THEN {p: one, rival: other, wins: won, losses: lost}
    ELSE {p: other, rival: one, wins: lost, losses: won} END AS pair
RETURN pair.p.id AS id, pair.p.name AS name, pair.rival.id AS rival_id, pair.rival.name AS rival,
  games, pair.wins AS wins, games - pair.wins - pair.losses AS draws, pair.losses AS losses,
  first, last
