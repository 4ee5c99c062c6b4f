// What does Browser show first? It is short, for a newcomer to read and change.
// Parameters: dataset
// Columns: p, games (paths)
MATCH (p:ChessgraphPlayer {dataset: $dataset}) WHERE p.rating IS NOT NULL
WITH p ORDER BY p.rating DESC LIMIT 5
WITH collect(p) AS best UNWIND best AS p
RETURN p, [path = (p)-[:PLAYED]->(q) WHERE q IN best | path] AS games
