// Which of our indexes and constraints are there, ready for use?
// Columns: name
SHOW INDEXES YIELD name, state
WHERE name STARTS WITH 'chessgraph_' AND state = 'ONLINE'
RETURN name
