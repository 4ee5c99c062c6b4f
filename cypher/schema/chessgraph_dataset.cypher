// Dataset names are unique. Like every constraint here it is on a label of our own, so that it
// binds nobody else's nodes.
CREATE CONSTRAINT chessgraph_dataset IF NOT EXISTS
FOR (d:ChessgraphDataset) REQUIRE d.name IS UNIQUE
