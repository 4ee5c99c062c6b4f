"""How well the moves of a dataset's games were played. See `docs/moves.md`."""
