// Which wins came against the greatest odds?
// The gap is in the game's own rating tags if it has both, and otherwise in the players' latest
// ratings, which may be of another time. `source` says which.
// Parameters:
//   min_games: number = 5. Leave out players with fewer games.
//   limit: number = 20, at most 100000. The most rows.
// Columns: gap, winner_id, winner, winner_rating, loser_id, loser, loser_rating, source, date,
//   event, key
// Needs: ratings
// Picture: games
MATCH (white:ChessgraphPlayer {dataset: $dataset})
WHERE white.games >= $min_games
// In a subquery, so that the planner keeps only the best rows and does not sort all the games.
CALL (white) {
  WITH white.rating AS rating SKIP 0
  MATCH (white)-[g:PLAYED]->(black)
  WHERE g.score <> 0.5
  // Most of the time goes on reading properties, so each CASE spares a read.
  WITH g, black, (2 * g.score - 1) * coalesce(
    CASE WHEN g.whiteElo IS NOT NULL THEN g.blackElo - g.whiteElo END, black.rating - rating
  ) AS gap
  WHERE CASE WHEN gap > 0 THEN black.games >= $min_games END
  RETURN g, gap
}
WITH g, gap ORDER BY gap DESC, g LIMIT $limit
WITH g, gap, startNode(g) AS white, endNode(g) AS black, g.blackElo - g.whiteElo IS NOT NULL AS tags
WITH g, gap, tags, [
  {player: black, rating: CASE WHEN tags THEN toFloat(g.blackElo) ELSE black.rating END},
  {player: white, rating: CASE WHEN tags THEN toFloat(g.whiteElo) ELSE white.rating END}
] AS sides
WITH g, gap, tags, sides[toInteger(g.score)] AS w, sides[1 - toInteger(g.score)] AS l
RETURN round(gap, 1) AS gap, w.player.id AS winner_id, w.player.name AS winner,
  w.rating AS winner_rating, l.player.id AS loser_id, l.player.name AS loser,
  l.rating AS loser_rating, CASE WHEN tags THEN 'tags' ELSE 'ratings' END AS source,
  coalesce(g.date, toString(g.month)) AS date, g.event AS event, g.key AS key
