"""How well people played: engine analysis, the move-choice model, ratings and screening."""
