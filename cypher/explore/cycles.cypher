// Where does A beat B, B beat C, and C beat A?
// To beat someone is to have more wins than losses against them, and the margins are by how many.
// The cycles whose smallest margin is largest come first.
// Parameters:
//   player: player, optional. Only cycles through this player, who is then A.
//   among: number = 100, at most 300. Search so many of the best rated (with a player: opponents).
//   limit: number = 20, at most 100000. The most rows.
// Columns: a_id, a, b_id, b, c_id, c, a_over_b, b_over_c, c_over_a
// Needs: ratings
// Picture: triangles
OPTIONAL MATCH (me:ChessgraphPlayer {dataset: $dataset, id: $player})
CALL (me) {
  CALL (me) {
    MATCH (me)-[:PLAYED]-(p:ChessgraphPlayer)
    RETURN p
    UNION
    WITH me WHERE $player IS NULL
    MATCH (p:ChessgraphPlayer {dataset: $dataset})
    RETURN p
  }
  WITH p WHERE p.rating IS NOT NULL
  WITH p ORDER BY p.rating DESC, p.id LIMIT $among
  RETURN collect(p) AS best
}
WITH me, CASE WHEN me IS NULL THEN best ELSE [me] + best END AS field
UNWIND range(0, size(field) - 1) AS place
WITH me, field, place, field[place] AS p
CALL (p, field) {
  MATCH (p)-[g:PLAYED]-(other)
  WHERE other IN field
  WITH other, sum(CASE startNode(g) WHEN p THEN 2 * g.score - 1 ELSE 1 - 2 * g.score END) AS net
  RETURN collect(other) AS met, collect(toInteger(net)) AS nets
}
// A table of margins, by place in the field: the rest needs no games.
WITH me, field, collect([
  one IN field | coalesce([i IN range(0, size(met) - 1) WHERE met[i] = one | nets[i]][0], 0)
]) AS margin
WITH me, field, margin, [row IN margin | [i IN range(0, size(row) - 1) WHERE row[i] > 0]] AS beaten
UNWIND CASE WHEN me IS NULL THEN range(0, size(field) - 1) ELSE [0] END AS i
UNWIND [j IN beaten[i] WHERE j > i] AS j
UNWIND [k IN beaten[j] WHERE k > i AND margin[k][i] > 0] AS k
WITH field[i] AS x, field[j] AS y, field[k] AS z, i, j, k,
  margin[i][j] AS ab, margin[j][k] AS bc, margin[k][i] AS ca
ORDER BY CASE WHEN ab <= bc AND ab <= ca THEN ab WHEN bc <= ca THEN bc ELSE ca END DESC,
  i + j + k, i, j
LIMIT $limit
RETURN x.id AS a_id, x.name AS a, y.id AS b_id, y.name AS b, z.id AS c_id, z.name AS c,
  ab AS a_over_b, bc AS b_over_c, ca AS c_over_a
