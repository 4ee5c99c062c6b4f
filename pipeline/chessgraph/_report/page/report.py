"""The report: what each of its parts shows. The sentences are in the templates."""

import base64
from collections import Counter
from importlib.metadata import version
from pathlib import PureWindowsPath
from typing import Any

import pandas as pd

from chessgraph._features.statistics import network_statistics
from chessgraph._forecast.result import Evaluation
from chessgraph._report.network.image import draw_image
from chessgraph._report.network.scene import Scene, compose
from chessgraph._report.network.subset import Subset
from chessgraph._report.page import charts
from chessgraph._report.page.explorer import explorer
from chessgraph._report.page.findings import MOST_LISTED, Findings
from chessgraph._report.page.rendering import render

_ROWS_AT_FIRST, _HISTORIES_AT_FIRST = 25, 8
_PICTURED = 60


def report_page(found: Findings) -> str:
    scene = _scene(found)
    loads = found.loads.assign(files=[list(map(_file_name, f)) for f in found.loads["files"]])
    return render(
        "report.html",
        found=found,
        title=found.title or _title(found, loads),
        version=version("chessgraph"),
        statistics=network_statistics(found.league),
        loads=loads.to_dict("records"),
        skipped=sum(map(Counter, loads["skipped"]), Counter[str]()),
        leaders=_leaders(found.players),
        histories=_histories(found),
        at_first={"rows": _ROWS_AT_FIRST, "histories": _HISTORIES_AT_FIRST},
        network=explorer(scene, in_text=True),
        still=base64.b64encode(draw_image(scene, "svg", heading=False)).decode(),
        models=found.evaluation and _models(found.evaluation),
        results=charts.RESULTS,
    )


def _file_name(path: str) -> str:
    """Without its folders, which are nobody's business once the page is sent."""
    return PureWindowsPath(path).name or path


def _title(found: Findings, loads: pd.DataFrame) -> str:
    files = {name for names in loads["files"] for name in names}
    if found.simulated:
        return "A simulated league"
    if len(files) == 1 and "." in (name := files.pop()):
        return str(name.partition(".")[0] or name)
    return "Chess results" + ("" if found.dataset == "default" else f": {found.dataset}")


def _scene(found: Findings) -> Scene:
    """The best players; or the busiest, where the best have hardly met."""
    everyone = len(found.players) <= _PICTURED
    for by, kind in (("rating", "best-rated"), ("games", "busiest")):
        title = "All the players" if everyone else f"The {_PICTURED} {kind} players"
        scene = compose(found.league, found.players, Subset(top=_PICTURED, by=by), title)
        if everyone or len(scene.links) >= _PICTURED:
            break
    return scene


def _leaders(players: pd.DataFrame) -> list[dict[Any, Any]]:
    """With the ends of each interval as percentages of the span of all."""
    listed = players.head(MOST_LISTED).reset_index()
    least, most = listed["ratingLow"].min(), listed["ratingHigh"].max()
    return listed.assign(
        rank=listed["rating"].rank(method="min", ascending=False),
        left=100 * (listed["ratingLow"] - least) / (most - least),
        right=100 * (most - listed["ratingHigh"]) / (most - least),
    ).to_dict("records")


def _histories(found: Findings) -> list[dict[str, Any]]:
    """The best first, and only those who were rated at two times or more."""
    spells = {id: rows for id, rows in found.history.groupby("id") if rows["moment"].nunique() > 1}
    players = found.players[found.players.index.isin(spells)]
    first = found.history[found.history["id"].isin(players.index[:_HISTORIES_AT_FIRST])]
    shared = first["low"].min(), first["high"].max()
    return [
        {
            "id": id,
            "name": name,
            "rating": rating,
            "chart": charts.history_chart(spells[id], shared, dated=found.league.dated),
        }
        for id, name, rating in zip(players.index, players["name"], players["rating"], strict=True)
    ]


def _models(evaluation: Evaluation) -> dict[str, dict[Any, Any]]:
    figures = evaluation.models.join(evaluation.gaps).to_dict("index")
    return {
        name: figures[name]
        | {
            "roc": charts.roc_chart(evaluation, name),
            "calibration": charts.calibration_chart(evaluation, name),
            "confusion": evaluation.confusion[name].to_numpy().tolist(),
        }
        for name in evaluation.models.index
    }
