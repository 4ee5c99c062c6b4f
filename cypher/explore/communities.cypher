// Which groups mostly play one another?
// Community 1 is the largest. `leaders` lists the members of one.
// Parameters:
//   limit: number = 20, at most 100000. The most rows.
// Columns: community, players, mean_rating, best_id, best, best_rating, busiest_id, busiest
// Needs: ratings
// Picture: communities
MATCH (p:ChessgraphPlayer {dataset: $dataset})
WHERE p:Player AND p.community IS NOT NULL
WITH p ORDER BY p.id
WITH p.community AS community, collect(p) AS members, avg(p.rating) AS mean,
  max(p.rating) AS best_rating, max(p.games) AS most
ORDER BY community LIMIT $limit
WITH community, size(members) AS players, mean, best_rating,
  [p IN members WHERE p.rating = best_rating][0] AS b, [p IN members WHERE p.games = most][0] AS m
RETURN community, players, round(mean, 1) AS mean_rating, b.id AS best_id, b.name AS best,
  best_rating, m.id AS busiest_id, m.name AS busiest
