// Who leads by a measure?
// Parameters:
//   measure: measure = rating. What to rank by.
//   min_games: number = 1. Leave out players with fewer games.
//   community: number, optional. Only the players of this community.
//   limit: number = 20, at most 100000. The most rows.
// Columns: rank, id, name, value, games, rating, community
// Needs: ratings
// Picture: players
MATCH (p:ChessgraphPlayer {dataset: $dataset})
WHERE p:Player AND p.games >= $min_games AND ($community IS NULL OR p.community = $community)
WITH p, p[$measure] AS value
WHERE value IS NOT NULL
WITH p, value ORDER BY value DESC, p.id LIMIT $limit
WITH collect({player: p, value: value}) AS leaders
UNWIND range(1, size(leaders)) AS place
WITH leaders[place - 1].value AS value, min(place) AS rank, collect(leaders[place - 1].player) AS tied
UNWIND tied AS p
RETURN rank, p.id AS id, p.name AS name, value, p.games AS games, p.rating AS rating,
  p.community AS community
ORDER BY rank, id
