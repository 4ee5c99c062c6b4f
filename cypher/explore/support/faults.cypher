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
  WHEN EXISTS {
    (p)-[g:PLAYED]->() WHERE NOT coalesce(g.score IN [0, 0.5, 1], false)
  } THEN 'a game whose score is not 1, 0.5 or 0'
  WHEN EXISTS {
    (p)-[g:PLAYED]->()
    WHERE any(t IN [g.key, g.date, g.event, g.round] WHERE NOT t IS :: STRING)
      OR any(n IN [g.month, g.whiteElo, g.blackElo] WHERE NOT n IS :: INTEGER)
  } THEN 'a game whose key, date, event or round is not text, or whose month or Elo is not whole'
END AS fault
WHERE fault IS NOT NULL
RETURN fault LIMIT 1
