// How did a tournament end, and who scored what against whom?
// `against` has the player's results against the player of each row. Forfeits and byes are not
// games, and bring no points. `years` counts the calendar years that those results span.
// Parameters:
//   event: event, optional. Its name, or an unambiguous part. Needed if there are several.
//   date: date, optional. Only the games whose date starts so, such as 1924 or 2024-03.
//   limit: number = 30, at most 300. The most rows.
// Columns: row, rank, id, name, games, points, years, against
// Picture: event
MATCH (white:ChessgraphPlayer {dataset: $dataset})
WITH white SKIP 0
MATCH (white)-[g:PLAYED]->(black)
WHERE coalesce(g.event, '') = $event AND ($date IS NULL OR g.date STARTS WITH $date)
WITH white, black, g.score AS score
UNWIND [true, false] AS first
WITH CASE WHEN first THEN white ELSE black END AS p, count(*) AS games,
  sum(CASE WHEN first THEN score ELSE 1 - score END) AS points
ORDER BY points DESC, games, p.id LIMIT $limit
WITH collect(p) AS field, collect(games) AS games, collect(points) AS points
UNWIND range(0, size(field) - 1) AS i
WITH field, i, field[i] AS p, games[i] AS games, points[i] AS points,
  1 + size([ahead IN points WHERE ahead > points[i]]) AS rank
CALL (p, field) {
  MATCH (p)-[g:PLAYED]-(other)
  WHERE other IN field
  WITH g, other SKIP 0
  WHERE coalesce(g.event, '') = $event AND ($date IS NULL OR g.date STARTS WITH $date)
  WITH other, toInteger(left(g.date, 4)) AS year,
    CASE startNode(g) WHEN p THEN g.score ELSE 1 - g.score END AS score
  ORDER BY g.month, g.date, g.time, g.load, g.file, g.line
  WITH other, collect(['0', '½', '1'][toInteger(2 * score)]) AS marks,
    min(year) AS first, max(year) AS last
  RETURN collect({other: other, marks: reduce(text = '', m IN marks | text + ' ' + m)}) AS cells,
    max(last) - min(first) + 1 AS years
}
RETURN i + 1 AS row, rank, p.id AS id, p.name AS name, games, points, years, [
  one IN field | CASE one WHEN p THEN '*' ELSE [c IN cells WHERE c.other = one | trim(c.marks)][0] END
] AS against
