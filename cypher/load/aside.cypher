// Which games are set aside, and is the game that stands for each still there?
// Parameters: dataset
// Columns: edge, key, load, keptAs, merge, covered
MATCH (white:ChessgraphPlayer {dataset: $dataset})-[g:SET_ASIDE]->(black)
RETURN elementId(g) AS edge, g.key AS key, g.load AS load, g.keptAs AS keptAs, g.merge AS merge,
       EXISTS { (white)-[:PLAYED {key: g.keptAs}]->(black) } AS covered
ORDER BY load DESC, g.file, g.line
