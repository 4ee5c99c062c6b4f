"""Writing a load, all or nothing.

The dataset is first marked `unfinished`. New players and games then go in by batches, and one
last transaction makes every change to what was there before, and lifts the mark.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from neo4j.exceptions import DriverError, Neo4jError

from chessgraph._errors import ChessgraphError
from chessgraph._games.identity import Roster
from chessgraph._games.plan import EDGE_PROPERTIES, Plan
from chessgraph._graph import read
from chessgraph._graph.database import Row, Transaction
from chessgraph._graph.merge import add_players, carry_out, learn
from chessgraph._graph.removal import recover
from chessgraph._graph.store import Store
from chessgraph._progress import task

_BATCH = 10_000
_BATCH_BYTES = 16_000_000
_COLUMNS = (*EDGE_PROPERTIES, "file", "line", "whiteAlias", "blackAlias", "otherKeys")


def stored_games(store: Store, roster: Roster, records: pd.DataFrame) -> pd.DataFrame:
    """The stored games that `records` could repeat: those of the same pairs, or the same keys.

    It costs as much as the records do, however large the dataset is.
    """
    holders = pd.DataFrame(
        [(roster.root(one.id), one.id, one.node) for one in roster.by_id.values() if one.games],
        columns=["root", "id", "node"],
        dtype="str",
    )
    pairs = records[["white", "black"]].drop_duplicates()
    for side in ("white", "black"):
        nodes = holders[["root", "node"]].set_axis([side, f"{side}Node"], axis=1)
        pairs = pairs.merge(nodes, on=side)
    with task("Looking for duplicates"), store.scratch() as transaction:
        met = read.games_between(transaction, *(pairs[f"{s}Node"].tolist() for s in _SIDES))
        unmet = records["key"][~records["key"].isin(met["key"])].drop_duplicates()
        games = pd.concat([met, read.games_by_key(transaction, unmet)], ignore_index=True)
    root = holders.set_index("id")["root"]
    games = games.assign(**{side: games[side].map(root).astype("str") for side in _SIDES})
    return games.sort_values(["load", "file", "line"], ignore_index=True)


_SIDES = ("white", "black")


def write_load(store: Store, plan: Plan, roster: Roster, merged: Sequence[str], record: Row) -> int:
    """Store `plan`, and merge the ids `merged`. `record` describes the load; returns its id."""
    load = int(store.header.get("lastLoad", 0)) + 1
    try:
        with store.write() as transaction:
            store.update(transaction, unfinished=load, lastLoad=load)
            transaction.run("load/begin", load=record | {"id": load})
        _write(store, plan, roster, merged, record | {"id": load})
    except Exception:
        # If the server is gone too, the next command rolls back instead; so too after Ctrl-C.
        with suppress(ChessgraphError, DriverError, Neo4jError):
            store.reread_header()
            recover(store)
        raise
    return load


def _write(store: Store, plan: Plan, roster: Roster, merged: Sequence[str], record: Row) -> None:
    load, files = record["id"], pd.Index(record["files"]).unique()
    named = {*merged, *_distinct(plan.new[f"{side}Id"] for side in _SIDES)}
    add_players(store, roster, named)
    write_games(store, plan.new, roster, load, files)

    players = _distinct(plan.new[side] for side in _SIDES)
    with store.write() as transaction:
        _revise(transaction, plan.revised, load, files)
        learn(transaction, roster, f"load {load}", merged)
        changes: Row = {}
        if merged:
            players |= carry_out(transaction, roster, merged, record["merge"])[0]
            changes = {"lastMerge": record["merge"], "onlyGrown": None}
        store.finish_change(transaction, players, **changes)


def write_games(
    store: Store, games: pd.DataFrame, roster: Roster, load: int, files: pd.Index
) -> None:
    """Create the edges. Those of one White go together, which is kinder to the store's files."""
    node = pd.Series({one.id: one.node for one in roster.by_id.values()}, dtype=object)
    ends = {side: node.index.get_indexer(pd.Index(games[side])) for side in _SIDES}
    games = games.assign(file=files.get_indexer(pd.Index(games["file"])))
    used = [name for name in _COLUMNS if games[name].notna().any()]
    order = np.argsort(ends["white"], kind="stable")
    with task("Writing games", len(games), "games") as advance:
        for rows in _batches(order, games["moves"].str.len().fillna(0).to_numpy()):
            columns: dict[str, Any] = {name: [] for name in _COLUMNS}
            columns |= {name: _values(games[name].take(rows)) for name in used}
            columns |= {side: node.to_numpy()[ends[side][rows]].tolist() for side in _SIDES}
            with store.write() as transaction:
                transaction.run("load/add_games", load=load, **columns)
            advance(len(rows))


def _batches(order: np.ndarray, sizes: np.ndarray) -> Iterator[np.ndarray]:
    weight = np.maximum(sizes[order] / _BATCH_BYTES, 1 / _BATCH)
    cuts = np.flatnonzero(np.diff(np.cumsum(weight) // 1)) + 1
    return (rows for rows in np.split(order, cuts) if len(rows))


def _values(column: pd.Series) -> list[Any]:
    values: list[Any] = pa.array(column, from_pandas=True).to_pylist()
    return values


def _distinct(columns: Iterable[pd.Series]) -> set[str]:
    return {value for column in columns for value in column.unique().tolist()}


def _revise(transaction: Transaction, records: pd.DataFrame, load: int, files: pd.Index) -> None:
    records = records.assign(file=files.get_indexer(pd.Index(records["file"])))
    names = ["edge", *EDGE_PROPERTIES, "file", "line"]
    revisions: dict[str, Row] = {}
    for values in zip(*(_values(records[name]) for name in names), strict=True):
        told = {name: value for name, value in zip(names, values, strict=True) if value is not None}
        edge = told.pop("edge")
        revision = revisions.setdefault(edge, {"edge": edge, "keys": [], "told": {"load": load}})
        revision["keys"].append(told.pop("key"))
        revision["when"] = {name: told.pop(name, None) for name in ("date", "month")}
        revision["told"] |= told
    if revisions:
        transaction.run("load/revise", revisions=list(revisions.values()))
