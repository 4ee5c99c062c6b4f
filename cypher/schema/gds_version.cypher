// Is Graph Data Science installed, and which version?
// Columns: version
RETURN gds.version() AS version
