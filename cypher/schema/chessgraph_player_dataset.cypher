// Finds a dataset's players, which the index on (dataset, id) cannot do without an id.
CREATE INDEX chessgraph_player_dataset IF NOT EXISTS
FOR (p:ChessgraphPlayer) ON (p.dataset)
