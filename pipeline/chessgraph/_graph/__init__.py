"""The only code that sends queries to Neo4j: datasets, loads, reads."""
