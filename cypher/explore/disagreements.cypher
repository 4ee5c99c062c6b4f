// On whom do two measures disagree most?
// A positive `gap` means that the first measure ranks the player higher. Equals share a rank.
// Parameters:
//   measure: measure = rating. The first: `value` and `rank` are by it.
//   other: measure = pagerank. The second: `other_value` and `other_rank` are by it.
//   min_games: number = 5. Rank only the players with so many games.
//   limit: number = 20, at most 100000. The most rows.
// Columns: id, name, games, value, rank, other_value, other_rank, gap
// Needs: ratings
// Picture: players
MATCH (p:ChessgraphPlayer {dataset: $dataset})
WHERE p:Player AND p.games >= $min_games
WITH {player: p, value: p[$measure], other: p[$other]} AS one
WHERE one.value IS NOT NULL AND one.other IS NOT NULL
WITH one ORDER BY one.value DESC
WITH collect(one) AS sorted
UNWIND range(1, size(sorted)) AS place
WITH sorted[place - 1].value AS value, min(place) AS rank, collect(sorted[place - 1]) AS tied
UNWIND tied AS one
WITH one {.*, rank} AS one ORDER BY one.other DESC
WITH collect(one) AS sorted
UNWIND range(1, size(sorted)) AS place
WITH sorted[place - 1].other AS other, min(place) AS other_rank, collect(sorted[place - 1]) AS tied
UNWIND tied AS one
WITH one, one.player AS p, other_rank, other_rank - one.rank AS gap
WHERE gap <> 0
WITH one, p, other_rank, gap ORDER BY abs(gap) DESC, p.id LIMIT $limit
RETURN p.id AS id, p.name AS name, p.games AS games, one.value AS value, one.rank AS rank,
  one.other AS other_value, other_rank, gap
