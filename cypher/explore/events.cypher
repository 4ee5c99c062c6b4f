// Which events are there, the largest first?
// Games that name no event are under the empty name.
// Parameters:
//   containing: text, optional. Only names with this in them, in any case.
//   limit: number = 20, at most 100000. The most rows.
// Columns: event, games, first, last
MATCH (:ChessgraphPlayer {dataset: $dataset})-[g:PLAYED]->()
WITH coalesce(g.event, '') AS event, coalesce(g.date, g.month) AS time
WITH event, count(*) AS games, min(time) AS first, max(time) AS last
WHERE $containing IS NULL OR toLower(event) CONTAINS toLower($containing)
RETURN event, games, toString(first) AS first, toString(last) AS last
ORDER BY games DESC, event LIMIT $limit
