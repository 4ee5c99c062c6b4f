"""Games set aside: corrected, completed, or found to be repeats when their players were merged.

They are kept as `SET_ASIDE` edges, so that taking back the load or merge restores them.
"""

from chessgraph._graph.database import Transaction


def put_back_uncovered(transaction: Transaction) -> list[str]:
    """Where the game that stood for some is gone, bring back the newest. Returns its players."""
    aside = transaction.run("load/aside")
    # A version that was replaced can itself stand for a repeat, so versions come first.
    aside.sort(key=lambda game: game["merge"] is not None)
    covered = {game["keptAs"] for game in aside if game["covered"]}
    kept_as = {game["key"]: game["keptAs"] for game in aside if game["merge"] is not None}
    edges = []
    for game in aside:
        line = [game["key"]]
        while line[-1] in kept_as and kept_as[line[-1]] not in line:
            line.append(kept_as[line[-1]])
        if covered.isdisjoint(line):
            edges.append(game["edge"])
            covered.update(line)
    return _put_back(transaction, edges)


def put_back_merged(transaction: Transaction, merge: int) -> list[str]:
    """Bring back the repeats that a merge found. Returns their players."""
    aside = transaction.run("load/aside")
    return _put_back(transaction, [game["edge"] for game in aside if game["merge"] == merge])


def _put_back(transaction: Transaction, edges: list[str]) -> list[str]:
    return list(transaction.one("load/put_back", edges=edges)["players"])
