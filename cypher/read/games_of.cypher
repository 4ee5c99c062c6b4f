// Which games did some players have as White?
// Parameters: nodes (element ids), properties (their names)
// Columns: rows (lists of White's id, Black's id and the properties)
UNWIND $nodes AS node
MATCH (white) WHERE elementId(white) = node
WITH white, white.id AS id SKIP 0
MATCH (white)-[g:PLAYED]->(black:ChessgraphPlayer)
RETURN collect([id, black.id] + [property IN $properties | g[property]]) AS rows
