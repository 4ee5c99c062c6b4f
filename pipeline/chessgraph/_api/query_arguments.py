"""What `query` and its command both need. It imports nothing heavy."""

import re

MAX_ROWS = 100_000


def is_name(text: str) -> bool:
    """One word is the name of a stored query, since no Cypher is so short."""
    return re.fullmatch(r"\s*[\w-]+\s*", text) is not None
