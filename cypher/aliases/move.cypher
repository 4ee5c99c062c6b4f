// Move games to other players. An edge cannot change its ends, so each is copied and deleted.
// Parameters: dataset, moves (maps of edge, white, black, whiteNamed, blackNamed)
UNWIND $moves AS move
MATCH ()-[old]->() WHERE elementId(old) = move.edge
MATCH (white:ChessgraphPlayer {dataset: $dataset, id: move.white})
USING INDEX SEEK white:ChessgraphPlayer(dataset, id)
MATCH (black:ChessgraphPlayer {dataset: $dataset, id: move.black})
USING INDEX SEEK black:ChessgraphPlayer(dataset, id)
CREATE (white)-[new:$(type(old))]->(black)
SET new = properties(old),
    new.whiteAlias = nullIf(move.whiteNamed, move.white),
    new.blackAlias = nullIf(move.blackNamed, move.black)
DELETE old
