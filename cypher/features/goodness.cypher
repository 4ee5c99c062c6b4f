// How good is each player? The mean of the grades received, each times its giver's fairness.
// Parameters: vector (fairness, by position)
// Columns: positions, values
MATCH (w:ChessgraphWork)
WITH w.position AS position, w.opponents AS opponents, w.got AS got
RETURN collect(position) AS positions,
       collect(
         reduce(sum = 0.0, i IN range(0, size(got) - 1) | sum + $vector[opponents[i]] * got[i])
         / size(got)
       ) AS values
