"""Models that give the chances of a game, and their evaluation."""
