"""The Elo scale of moves: making one, and rating and screening players by it."""
