// How strong is each player, as a logit? That of the opponents' weighted mean strength, plus
// that of the player's weighted score.
// Parameters: vector (strength, by position), alpha
// Columns: positions, values
MATCH (w:ChessgraphWork)
WITH w, w.opponents AS opponents, w.weights AS weights
WITH w, reduce(sum = $alpha / 2, i IN range(0, size(weights) - 1) |
               sum + weights[i] * $vector[opponents[i]]) AS met
RETURN collect(w.position) AS positions,
       collect(log(met / (w.total - met)) + w.performance) AS values
