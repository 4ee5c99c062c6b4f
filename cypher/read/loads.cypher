// Which loads has a dataset had?
// Parameters: dataset
// Columns: id, at, added, files, timeline, speeds, merge
MATCH (l:ChessgraphLoad {dataset: $dataset})
RETURN l.id AS id, toString(datetime.truncate('second', l.at)) AS at, l.added AS added,
       l.files AS files, l.timeline AS timeline, l.speeds AS speeds, l.merge AS merge
ORDER BY id
