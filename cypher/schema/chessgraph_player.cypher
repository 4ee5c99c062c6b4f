// A player's id is unique in the dataset.
CREATE CONSTRAINT chessgraph_player IF NOT EXISTS
FOR (p:ChessgraphPlayer) REQUIRE (p.dataset, p.id) IS UNIQUE
