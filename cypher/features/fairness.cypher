// How fair is each player? 1 less half the mean gap between a grade given and its receiver's
// goodness.
// Parameters: vector (goodness, by position)
// Columns: positions, values
MATCH (w:ChessgraphWork)
WITH w.position AS position, w.opponents AS opponents, w.gave AS gave
RETURN collect(position) AS positions,
       collect(
         1 - reduce(sum = 0.0, i IN range(0, size(gave) - 1) |
                    sum + abs(gave[i] - $vector[opponents[i]])) / size(gave) / 2
       ) AS values
