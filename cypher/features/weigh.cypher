// Work out what no round changes: each game's age and weight, and each player's performance.
// An undated game, whose month is -Infinity, counts as the oldest.
// Parameters: oldest, newest, alpha, beta, gamma
MATCH (w:ChessgraphWork)
WITH w, w.scores AS scores,
     [month IN w.months | $newest - CASE WHEN month < $oldest THEN $oldest ELSE month END] AS ages
WITH w, scores, ages, [age IN ages | 100 / (100 + $gamma * age)] AS weights
WITH w, ages, weights,
     reduce(sum = $alpha, weight IN weights | sum + weight) AS total,
     reduce(sum = $alpha * $beta, i IN range(0, size(weights) - 1) | sum + weights[i] * scores[i])
       AS points
SET w.ages = ages, w.weights = weights, w.total = total,
    w.performance = log(points / (total - points))
