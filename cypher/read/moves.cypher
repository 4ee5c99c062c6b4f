// What are the moves of some games?
// Parameters: edges (element ids)
// Columns: edge, moves
UNWIND $edges AS edge
MATCH ()-[g]->() WHERE elementId(g) = edge
RETURN edge, g.moves AS moves
