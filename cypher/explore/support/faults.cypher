// What in a dataset could no other command read? It is asked after a user's own write.
// Parameters: dataset
// Columns: fault (at most one row)
MATCH (p:ChessgraphPlayer {dataset: $dataset})
WITH CASE
  WHEN NOT (p.id IS :: STRING NOT NULL AND p.name IS :: STRING NOT NULL)
    THEN 'a player whose id or name is not text'
  WHEN p.mergedInto IS NOT NULL
    AND NOT EXISTS { (:ChessgraphPlayer {dataset: $dataset, id: p.mergedInto}) }
    THEN 'a spelling that is merged into nobody (`chessgraph aliases undo` parts them first)'
  WHEN EXISTS {
    (p)-[:PLAYED]-(other)
    WHERE other = p OR NOT (other:ChessgraphPlayer AND coalesce(other.dataset = $dataset, false))
  } THEN 'a game that is not between two of its players'
  WHEN NOT p.fideId IS :: STRING THEN 'a player whose fideId is not text'
  WHEN p.intrinsicRating IS NOT NULL AND NOT (
    p.intrinsicTurns IS :: INTEGER NOT NULL AND all(
      n IN [p.intrinsicRating, p.intrinsicLow, p.intrinsicHigh]
      WHERE n IS NOT NULL AND n IS :: INTEGER | FLOAT
    )
  ) THEN 'an intrinsicRating that is no number, or lacks its interval and turns'
  ELSE COLLECT {
    MATCH (p)-[g:PLAYED]->()
    WITH g, g.date AS date, [name IN [
      'key', 'date', 'time', 'event', 'site', 'round', 'timeControl', 'speed', 'termination',
      'moves', 'fen', 'variant'
    ] WHERE NOT g[name] IS :: STRING] AS texts, [name IN [
      'load', 'file', 'line', 'month', 'whiteElo', 'blackElo'
    ] WHERE NOT g[name] IS :: INTEGER] AS numbers
    WITH CASE
      WHEN NOT coalesce(g.score IN [0, 0.5, 1], false) THEN 'score is not 1, 0.5 or 0'
      WHEN texts <> [] THEN texts[0] + ' is not text'
      WHEN numbers <> [] THEN numbers[0] + ' is not a whole number'
      WHEN date IS NULL THEN null
      WHEN NOT date =~ '(?!0000)[0-9]{4}(-(0[1-9]|1[0-2])(-[0-9]{2})?)?'
        THEN 'date is not written like 1924, 2024-03 or 2024-03-05'
      WHEN size(date) = 4
        THEN CASE WHEN g.month IS NOT NULL THEN 'month is set, though its date is only a year' END
      WHEN size(date) = 10 AND date <> toString(
        date(left(date, 7)) + duration({days: toInteger(right(date, 2)) - 1})
      ) THEN 'date is no day of the calendar'
      WHEN coalesce(g.month, -1)
        <> 12 * toInteger(left(date, 4)) + toInteger(substring(date, 5, 2)) - 1
        THEN 'month is not that of its date (12 * year + month - 1)'
    END AS wrong
    WHERE wrong IS NOT NULL
    RETURN 'a game whose ' + wrong LIMIT 1
  }[0]
END AS fault
WHERE fault IS NOT NULL
RETURN fault LIMIT 1
