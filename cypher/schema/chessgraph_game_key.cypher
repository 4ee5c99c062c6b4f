// Finds a game by its key.
CREATE INDEX chessgraph_game_key IF NOT EXISTS
FOR ()-[g:PLAYED]-() ON (g.key)
