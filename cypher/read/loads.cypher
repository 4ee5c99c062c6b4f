// Which loads has a dataset had?
// Parameters: dataset
// Columns: id, at, files, read, added, duplicates, skipped (JSON), timeline, speeds, scales, merge
MATCH (l:ChessgraphLoad {dataset: $dataset})
RETURN l.id AS id, toString(datetime.truncate('second', l.at)) AS at, l.files AS files,
       l.read AS read, l.added AS added, l.duplicates AS duplicates, l.skipped AS skipped,
       l.timeline AS timeline, l.speeds AS speeds, l.scales AS scales, l.merge AS merge
ORDER BY id
