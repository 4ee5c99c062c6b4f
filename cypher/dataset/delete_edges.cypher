// Delete some games.
// Parameters: edges (element ids)
UNWIND $edges AS edge
MATCH ()-[g]->() WHERE elementId(g) = edge
DELETE g
