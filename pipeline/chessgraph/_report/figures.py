"""Pictures of the features and of an evaluation, drawn without pyplot's global state."""

import math
import textwrap
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, StrMethodFormatter
from sklearn.metrics import auc, roc_curve

from chessgraph._forecast.evaluation import Evaluation
from chessgraph._forecast.outcomes import CHANCES, OUTCOMES, has_chances, outcomes
from chessgraph._games.league import Floats

_BLUE, _ORANGE, _GREEN, _GREY, _INK = "#0072b2", "#d55e00", "#009e73", "#666666", "#1a1a1a"
_CURVES = (("White wins", _BLUE, "-"), ("Draw", _GREEN, "-."), ("Black wins", _ORANGE, "--"))
_BINS = 40
_PANEL_INCHES = 3.3

_HISTOGRAMS = {
    "fairness": ("Fairness", "Fairness (1: results just as the opponents' goodness suggests)"),
    "goodness": ("Goodness", "Goodness (mean result, weighted by the opponents' fairness)"),
    "strength": ("Ferreira strength", "Strength (chance of beating a reference player)"),
    "games": ("Games per player", "Games played"),
}


def histograms(players: pd.DataFrame, folder: Path, label: str | None = None) -> list[Path]:
    """Write a PNG each of the columns `fairness`, `goodness`, `strength` and `games`."""
    return [
        _save(draw_histogram(players, column, label), folder / f"{column}.png")
        for column in _HISTOGRAMS
    ]


def evaluation_figures(
    evaluation: Evaluation, folder: Path, label: str | None = None
) -> list[Path]:
    """Write every model's ROC curves and confusion matrix, as two PNGs."""
    return [
        _save(draw_roc_curves(evaluation, label), folder / "roc.png"),
        _save(draw_confusion(evaluation, label), folder / "confusion.png"),
    ]


def draw_histogram(players: pd.DataFrame, column: str, label: str | None = None) -> Figure:
    """How one of the four columns is spread over the players who have it."""
    title, meaning = _HISTOGRAMS[column]
    values = players[column].dropna().to_numpy(dtype=float)
    figure = Figure(figsize=(7, 4.4), layout="constrained")
    axes = figure.subplots()
    summary = f"{len(values):,} player{'' if len(values) == 1 else 's'}"
    if len(values):
        median = float(np.median(values))
        summary += f"; the dashed line is the median, {round(median, 3):,g}"
        edges = _count_edges(axes, values) if column == "games" else _share_edges(values)
        axes.hist(values, edges.tolist(), color=_BLUE, edgecolor="white", linewidth=0.5)
        axes.axvline(median, color=_INK, linestyle="--", linewidth=1)
    axes.set_xlabel(meaning + (" (each bar doubles)" if axes.get_xscale() == "log" else ""))
    axes.set_ylabel("Players")
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.grid(axis="y", color="#e6e6e6")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    _head(figure, title, label, summary)
    return figure


def draw_roc_curves(evaluation: Evaluation, label: str | None = None) -> Figure:
    """For each model, how well it tells each outcome from the other two."""
    figure, panels = _panels(evaluation, "ROC curves", label, "Each outcome against the rest")
    actual = outcomes(evaluation.games["score"].to_numpy())
    for name, axes in panels.items():
        evidence = _evidence(evaluation.forecasts[name])
        axes.plot([0, 1], [0, 1], color="#cccccc", linewidth=1)
        for outcome, (curve, colour, dashes) in enumerate(_CURVES):
            happened = actual == outcome
            if happened.any() and not happened.all():
                false, true, _ = roc_curve(happened, evidence[:, outcome])
                axes.plot(false, true, dashes, c=colour, label=f"{curve}: {auc(false, true):.3f}")
            else:
                games = "every game" if happened.any() else "no games"
                axes.plot([], [], dashes, c=colour, label=f"{curve}: {games}")
        axes.set(xlim=(0, 1), ylim=(0, 1.01), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
        axes.set(xlabel="False positive rate", ylabel="True positive rate", box_aspect=1)
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(loc="lower right", title="AUC", fontsize=8, title_fontsize=8, frameon=False)
    return figure


def draw_confusion(evaluation: Evaluation, label: str | None = None) -> Figure:
    """For each model, the games by actual and predicted outcome."""
    figure, panels = _panels(evaluation, "Confusion matrices", label, "Shaded by share of the row")
    for name, axes in panels.items():
        counts = evaluation.confusion[name].to_numpy()
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if shares[row, column] > 0.6 else _INK
            weight = "bold" if row == column else "normal"
            axes.text(column, row, f"{count:,}", ha="center", va="center", c=colour, weight=weight)
        ticks = [outcome.capitalize() for outcome in OUTCOMES]
        axes.set_xticks(range(3), ticks)
        axes.set_yticks(range(3), ticks)
        axes.set(xlabel="Predicted", ylabel="Actual")
        axes.set_title(f"{name}\n{evaluation.models['accuracy'][name]:.1%} right", fontsize=11)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    return figure


def _evidence(forecast: pd.DataFrame) -> Floats:
    """What ranks the games for each outcome: its chance, or else the expected score."""
    if has_chances(forecast):
        return forecast[CHANCES].to_numpy()
    lead = forecast["expected_score"].to_numpy() - 0.5
    return np.column_stack([lead, -np.abs(lead), -lead])


def _share_edges(values: Floats) -> Floats:
    """Even bins, fewer for few players, over a range wide enough to hide rounding noise."""
    margin = max(0.0, 0.1 - float(np.ptp(values))) / 2
    bins = min(_BINS, 2 * math.isqrt(len(values)) + 3)
    return np.linspace(values.min() - margin, values.max() + margin, bins + 1)


def _count_edges(axes: Axes, counts: Floats) -> Floats:
    """Bins of whole numbers. Where a few players have most games they double, on a log axis."""
    low, high = int(counts.min()), int(counts.max())
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    if low > 0 and high > max(_BINS, 10 * np.median(counts)):
        axes.set_xscale("log")
        doublings = np.arange(low.bit_length() - 1, high.bit_length() + 1)
        axes.xaxis.set_major_locator(LogLocator(2, numticks=12))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        return 2.0**doublings
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    width = math.ceil((high - low + 1) / min(_BINS, 2 * math.isqrt(len(counts)) + 3))
    return np.arange(max(low - 2 * width, 0), high + 3 * width + 1, width) - 0.5


def _panels(
    evaluation: Evaluation, title: str, label: str | None, reading: str
) -> tuple[Figure, dict[str, Axes]]:
    """A headed figure with a panel for each model, best first."""
    names = list(evaluation.models.index)
    columns = math.ceil(math.sqrt(len(names)))
    rows = math.ceil(len(names) / columns)
    size = max(columns, 2) * _PANEL_INCHES, rows * _PANEL_INCHES + 1
    figure = Figure(figsize=size, layout="constrained")
    if evaluation.leaky:
        title += " (leaky)"
        scored = "random games that the features had already seen, so too good to be true"
    else:
        scored = f"unseen games after {evaluation.train_until}, up to {evaluation.test_until}"
    _head(figure, title, label, f"{reading}; {evaluation.test_games:,} {scored}")
    return figure, {
        name: figure.add_subplot(rows, columns, place, title=name)
        for place, name in enumerate(names, 1)
    }


def _head(figure: Figure, title: str, label: str | None, summary: str) -> None:
    """A title with the user's label, never read as mathtext, and a grey line below it."""
    width, height = figure.get_size_inches()
    if label:
        title = f"{title}: {' '.join(label.split())}"
    title = textwrap.fill(title, int(width * 8), max_lines=2, placeholder="…")
    summary = textwrap.fill(summary, int(width * 13))
    title_inches = 0.15 + 0.25 * len(title.splitlines())
    head_inches = title_inches + 0.1 + 0.18 * len(summary.splitlines())
    left = 0.15 / width
    figure.text(left, 1 - 0.12 / height, title, size=14, weight="bold", va="top", parse_math=False)
    figure.text(left, 1 - title_inches / height, summary, size=10, color=_GREY, va="top")
    figure.set_layout_engine(
        "constrained", rect=(0, 0, 1, 1 - head_inches / height), h_pad=0.08, w_pad=0.1
    )


def _save(figure: Figure, path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with warnings.catch_warnings():
        # A label in a script that the font lacks is drawn with boxes; that is no cause for alarm.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(path, dpi=130)
    return path
