// Take games out of play but keep them, because another edge now stands for each.
// Parameters: edges (element ids), keys (of the games that stand for them), merge (or null)
UNWIND range(0, size($edges) - 1) AS i
MATCH (white)-[g]->(black) WHERE elementId(g) = $edges[i]
CREATE (white)-[aside:SET_ASIDE]->(black)
SET aside = properties(g), aside.keptAs = $keys[i], aside.merge = $merge
DELETE g
