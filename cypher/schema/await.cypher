// Wait until a new index can be used.
// Parameters: name
CALL db.awaitIndex($name, 3600)
