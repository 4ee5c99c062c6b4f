// Take games out of play but keep them. Another edge now stands for each, and for its copies.
// Parameters: edges (element ids), keys (of the games that stand for them)
UNWIND range(0, size($edges) - 1) AS i
MATCH (white)-[g]->(black) WHERE elementId(g) = $edges[i]
CALL (white, black, g, i) {
  MATCH (white)-[copy:SET_ASIDE {keptAs: g.key}]->(black)
  SET copy.keptAs = $keys[i]
}
CREATE (white)-[aside:SET_ASIDE]->(black)
SET aside = properties(g), aside.keptAs = $keys[i]
DELETE g
