"""Files to one table of games: readers, results, dates, identity."""
