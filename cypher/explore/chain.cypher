// What is the shortest chain of wins from one player to another?
// A row is a game. Of several chains that are as short, one is given; if there is none, no rows.
// Parameters:
//   player: player. The winner of the first game.
//   opponent: player. The loser of the last.
//   longest: number = 100, at most 1000. Give up on chains of more games.
// Columns: step, winner_id, winner, loser_id, loser, date, event, key
// Picture: games
MATCH (first:ChessgraphPlayer {dataset: $dataset, id: $player})
MATCH (last:ChessgraphPlayer {dataset: $dataset, id: $opponent})
// A breadth-first search, along wins from one end and along losses from the other. Each round
// extends the end with fewer games to look at. SHORTEST will not do: it cannot test who won a game
// while it searches, and so tries every path.
WITH reduce(search = {ends: [
  {score: 1, rings: [], front: [first], seen: [first], cost: first.games},
  {score: 0, rings: [], front: [last], seen: [last], cost: last.games}
]}, round IN range(1, $longest) | CASE
  WHEN search.middle IS NOT NULL OR search.ends[0].cost = 0 THEN search
  ELSE COLLECT {
    WITH search.ends[0] AS near, search.ends[1] AS far
    WITH near, far, near.score AS score, near.seen AS seen, far.front AS goal
    WITH near, far, seen, goal, COLLECT {
      UNWIND near.front AS p
      MATCH (p)-[g:PLAYED]-(other)
      WHERE g.score = CASE startNode(g) WHEN p THEN score ELSE 1 - score END
      RETURN DISTINCT other
    } AS reached
    // Filtered inside the subquery, each player would be charged the memory of all of `seen`.
    WITH near, far, goal, [p IN reached WHERE NOT p IN seen] AS front
    WITH far, [p IN front WHERE p IN goal][0] AS middle, {
      score: near.score, rings: [near.front] + near.rings, front: front, seen: near.seen + front,
      cost: reduce(games = 0, p IN front | games + p.games)
    } AS near
    RETURN {
      middle: middle, ends: CASE WHEN near.cost <= far.cost THEN [near, far] ELSE [far, near] END
    }
  }[0]
END) AS search
WHERE search.middle IS NOT NULL
// From where the two met, walk back through the rings of each.
UNWIND search.ends AS side
WITH side.score AS score, reduce(walk = {at: search.middle, games: []}, ring IN side.rings | COLLECT {
  WITH walk.at AS p
  MATCH (p)-[g:PLAYED]-(other)
  WHERE other IN ring AND g.score = CASE startNode(g) WHEN p THEN 1 - side.score ELSE side.score END
  RETURN {at: other, games: walk.games + g} ORDER BY g.key LIMIT 1
}[0]).games AS games
ORDER BY score DESC
WITH collect(games) AS halves
WITH reverse(halves[0]) + halves[1] AS chain
UNWIND range(1, coalesce(size(chain), 0)) AS step
WITH step, chain[step - 1] AS g
WITH step, g, [endNode(g), startNode(g)] AS sides
WITH step, g, sides[toInteger(g.score)] AS w, sides[1 - toInteger(g.score)] AS l
RETURN step, w.id AS winner_id, w.name AS winner, l.id AS loser_id, l.name AS loser,
  coalesce(g.date, toString(g.month)) AS date, g.event AS event, g.key AS key
