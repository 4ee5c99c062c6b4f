// Project one undirected edge a game. Node ids are positions.
// Parameters: dataset, graph, position (player id to node id)
MATCH (white:ChessgraphPlayer {dataset: $dataset})
WITH white, $position[white.id] AS position ORDER BY position
MATCH (white)-[:PLAYED]->(black:ChessgraphPlayer)
WITH gds.graph.project($graph, position, $position[black.id], {},
                       {undirectedRelationshipTypes: ['*'], readConcurrency: 1}) AS projected
RETURN projected.nodeCount AS nodes
