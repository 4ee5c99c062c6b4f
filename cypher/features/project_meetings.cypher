// Project one undirected edge a game. Node ids are positions.
// Parameters: graph
MATCH (w:ChessgraphWork)
WITH w.position AS position, w.opponents AS opponents
UNWIND [opponent IN opponents WHERE opponent > position] AS opponent
WITH gds.graph.project($graph, position, opponent, {}, {undirectedRelationshipTypes: ['*']})
     AS projected
RETURN projected.nodeCount AS nodes
