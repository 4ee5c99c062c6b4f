"""A small league whose answers can be worked out by hand. An id is the name in lower case."""

import secrets

import chessgraph
from tests.samples import table

_COLUMNS = "white black score date event whiteElo blackElo"
GAMES = [
    # Ann beats Bob beats Cy beats Ann.
    ("Ann", "Bob", 1.0, "2023-01-01", "Spring Cup", None, None),
    ("Bob", "Ann", 0.0, "2023-01-02", "Spring Cup", None, None),
    ("Cy", "Bob", 0.0, "2023-01-03", "Spring Cup", None, None),
    ("Bob", "Cy", 0.5, "2023-01-04", "Spring Cup", None, None),
    ("Cy", "Ann", 1.0, "2023-01-05", "Spring Cup", None, None),
    ("Ann", "Cy", 0.5, "2023-01-06", "Spring Cup", None, None),
    ("Ann", "Bob", 0.5, "2024-01-01", "Spring Cup", None, None),
    ("Dee", "Cy", 0.0, "2024-02-01", "Autumn Cup", 2100, 1500),
    ("Dee", "Eve", 1.0, "2024-02-02", "Autumn Cup", 1400, 2300),
    ("Dee", "Ann", 0.5, "2024-02-03", "Autumn Cup", 1000, 2500),
    # Two who never met the others.
    ("Gus", "Hal", 1.0, "2024-03-01", "Match", 2000, 1900),
    ("Hal", "Gus", 0.0, "2024-03-02", "Match", 1900, 2000),
]


def load(games=GAMES, dataset=None):
    dataset = dataset or f"test-{secrets.token_hex(6)}"
    chessgraph.load(table(*games, columns=_COLUMNS), dataset=dataset)
    return dataset


def cells(frame, columns):
    """Some columns as a list of tuples, with None for what is missing."""
    frame = frame[columns.split()]
    return list(map(tuple, frame.astype(object).where(frame.notna(), None).to_numpy()))
