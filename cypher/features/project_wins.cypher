// Project one edge a pair, from the net loser to the net winner. Node ids are positions. The
// null target keeps players who have no edge.
// Parameters: graph, tau (Infinity for plain PageRank), level (the least net that counts)
MATCH (w:ChessgraphWork)
CALL (w) {
  WITH w.opponents AS opponents, w.scores AS scores, w.ages AS ages
  UNWIND range(0, size(opponents) - 1) AS i
  WITH opponents[i] AS opponent, sum((1 - 2 * scores[i]) * exp(-ages[i] / $tau)) AS lost
  WHERE lost >= $level
  RETURN collect(opponent) AS winners
}
UNWIND CASE winners WHEN [] THEN [null] ELSE winners END AS winner
WITH gds.graph.project($graph, w.position, winner) AS projected
RETURN projected.nodeCount AS nodes
