"""Communities: groups of players who mostly play one another (Leiden, in GDS)."""

import pandas as pd

from chessgraph._features.pools import number_groups
from chessgraph._graph import read
from chessgraph._graph.store import Store
from chessgraph._progress import task


def find_communities(store: Store) -> pd.Series:
    """The community of each player, by id, over all of the games. The largest is number 1."""
    from chessgraph._graph.gds import Algorithms

    position = read.positions(store)
    with task("Finding communities"), store.scratch() as transaction:
        found = Algorithms(store, transaction).communities(
            "features/project_games", position=position
        )
    return pd.Series(number_groups(found.sort_index().to_numpy()), list(position))
