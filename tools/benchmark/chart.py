"""Draws PSNR against seconds, with a panel for each scene."""

import math
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import matplotlib as mpl
from cases import Case, RefusedError, distinct
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, StrMethodFormatter
from matplotlib.transforms import Bbox
from targets import peers

# There is no background, so every colour is a middle tone that shows on white and on black.
GREY, BLUE = "#787f89", "#2f7de9"
PEER_STYLES = (("#b8700a", "s"), ("#2c9248", "^"), ("#a05fe0", "v"), ("#d9507e", "P"))
STYLE: Any = {
    "font.size": 9,
    "svg.fonttype": "none",
    "svg.hashsalt": "graphrun",
    "text.color": GREY,
    "axes.edgecolor": GREY,
    "axes.labelcolor": GREY,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
EFFORTS, OTHERS = "graphrun, by effort", "graphrun, other graphs"

# Where a label may stand, the best place first.
SIDES = ((0, 1), (0, -1), (1, 0), (-1, 0), (-1, 1), (1, -1), (1, 1), (-1, -1))
PLACES = [(x, y, gap) for gap in (6, 10, 16) for x, y in SIDES]


@dataclass
class Point:
    series: str
    label: str
    seconds: float | None
    psnr: float


def own_point(case: Case) -> Point:
    name, _, effort = case.graph.partition("@")
    series = EFFORTS if name == "train" or case.graph == "fast" else OTHERS
    label = case.graph
    if name == "train":
        label = f"effort {effort}" if effort else "default"
    return Point(series, label, case.mean["seconds"], case.mean["psnr"])


def points_by_scene(cases: list[Case]) -> dict[str, list[Point]]:
    scenes: dict[str, list[Point]] = {}
    for case in cases:
        if sum((other.graph, other.scene) == (case.graph, case.scene) for other in cases) > 1:
            raise RefusedError(f"{case.title} ran under several conditions; draw only one of them")
        scenes.setdefault(case.scene, []).append(own_point(case))
    for scene, points in scenes.items():
        points.sort(key=lambda point: (point.series != EFFORTS, point.seconds))
        for peer in peers(scene):
            seconds = peer.numbers.get("seconds")
            points.append(Point(peer.trainer, peer.recipe, seconds, peer.numbers["psnr"]))
    return scenes


def series_styles(scenes: dict[str, list[Point]]) -> dict[str, dict[str, Any]]:
    styles: dict[str, dict[str, Any]] = {
        EFFORTS: {"color": BLUE, "marker": "o", "linewidth": 2, "zorder": 3},
        OTHERS: {"color": BLUE, "marker": "D", "markerfacecolor": "none", "linestyle": "none"},
    }
    named = dict.fromkeys(point.series for points in scenes.values() for point in points)
    for i, trainer in enumerate([name for name in named if name not in styles]):
        colour, marker = PEER_STYLES[i % len(PEER_STYLES)]
        styles[trainer] = {"color": colour, "marker": marker, "linestyle": "none"}
    return styles


def draw_panel(axes: Any, points: list[Point], styles: dict[str, dict[str, Any]]) -> None:
    for series, style in styles.items():
        timed = [p for p in points if p.series == series and p.seconds]
        if timed:
            x, y = [p.seconds for p in timed], [p.psnr for p in timed]
            axes.plot(x, y, label=series, markersize=5.5, **style)
    for point in points:
        if not point.seconds:
            colour, label = styles[point.series]["color"], f"{point.series}, not timed"
            axes.axhline(point.psnr, color=colour, linestyle=":", linewidth=1, label=label)
    axes.set_xscale("log")
    axes.margins(x=0.15, y=0.13)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.grid(color=GREY, alpha=0.18, linewidth=0.6)
    axes.set_xlabel("seconds of training")


def square(x: float, y: float, half: float) -> Any:
    return Bbox.from_extents(x - half, y - half, x + half, y + half)


def covered(axes: Any, points: list[Point]) -> list[Any]:
    """Boxes around the markers, and along the lines."""
    pixels = [(p, axes.transData.transform((p.seconds, p.psnr))) for p in points if p.seconds]
    boxes = [square(x, y, 4.5) for _, (x, y) in pixels]
    for start, end in pairwise(at for point, at in pixels if point.series == EFFORTS):
        for i in range(30):
            x, y = start + (end - start) * i / 30
            boxes.append(square(x, y, 1.5))
    for point in points:
        if not point.seconds:
            y = axes.transData.transform((1, point.psnr))[1]
            boxes.append(Bbox.from_extents(axes.bbox.x0, y, axes.bbox.x1, y))
    return boxes


def label_points(axes: Any, points: list[Point], styles: dict[str, dict[str, Any]]) -> None:
    """Puts each label in the first of the places where it covers least."""
    taken = covered(axes, points)
    renderer = axes.figure.canvas.get_renderer()
    for point in points:
        if not point.seconds:
            continue
        colour, at = styles[point.series]["color"], (point.seconds, point.psnr)
        text = axes.annotate(point.label, at, (0, 0), textcoords="offset points", color=colour)
        text.set_fontweight("bold" if point.series == EFFORTS else "normal")
        costs = []
        for place in PLACES:
            move(text, *place)
            box = text.get_window_extent(renderer).padded(0.5)
            inside = axes.bbox.contains(*box.p0) and axes.bbox.contains(*box.p1)
            costs.append(box.count_overlaps(taken) + (0 if inside else 2))
        move(text, *PLACES[costs.index(min(costs))])
        taken.append(text.get_window_extent(renderer))


def move(text: Any, x: int, y: int, gap: float) -> None:
    text.set_position((x * gap / math.hypot(x, y), y * gap / math.hypot(x, y)))
    text.set_horizontalalignment(("right", "center", "left")[x + 1])
    text.set_verticalalignment(("top", "center", "bottom")[y + 1])


def caption(cases: list[Case], scenes: dict[str, list[Point]]) -> str:
    settings = distinct(case.settings for case in cases)
    words = f"graphrun: {distinct(c.device for c in cases)}{settings and ', with ' + settings}."
    if any(p.series not in (EFFORTS, OTHERS) for points in scenes.values() for p in points):
        words += " The others: one run each on an H100, or with † an H200. 7k is 7,000 steps."
    return words


def draw(cases: list[Case], path: Path) -> None:
    cases = [case for case in cases if "psnr" in case.mean]
    if not cases:
        raise RefusedError("no run has a score to draw")
    scenes = points_by_scene(cases)
    styles = series_styles(scenes)
    with mpl.rc_context(STYLE):
        # At 72 dots an inch, labels are measured in the units of the SVG.
        figure: Any = Figure(figsize=(max(3.3 * len(scenes), 9.9), 3.9), dpi=72)
        FigureCanvasAgg(figure)
        figure.subplots_adjust(left=0.065, right=0.99, top=0.84, bottom=0.18, wspace=0.17)
        panels = figure.subplots(1, len(scenes), squeeze=False)[0]
        panels[0].set_ylabel("PSNR of held-out views, dB")
        legend: dict[str, Any] = {}
        for axes, (scene, points) in zip(panels, scenes.items()):
            axes.set_title(scene, fontweight="bold")
            draw_panel(axes, points, styles)
            legend |= {line.get_label(): line for line in axes.get_lines()}
        figure.canvas.draw()
        for axes, points in zip(panels, scenes.values()):
            label_points(axes, points, styles)
        figure.legend(
            legend.values(), legend, loc="upper center", ncol=6, frameon=False, columnspacing=1.4
        )
        figure.text(0.5, 0.015, caption(cases, scenes), ha="center", size=8, parse_math=False)
        figure.savefig(path, transparent=True, dpi=144, metadata={"Date": None})
