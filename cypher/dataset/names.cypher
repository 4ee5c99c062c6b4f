// Which datasets are there?
// Columns: name, format, players, games, settled (whether no load or removal is under way)
MATCH (d:ChessgraphDataset)
RETURN d.name AS name, d.format AS format, d.players AS players, d.games AS games,
       d.revision IS NOT NULL AND d.unfinished IS NULL AS settled
ORDER BY name
