"""Compares large.yaml with one undivided run, and computes its time on several GPUs.

Run it as: python3 tools/benchmark/cells.py CAPTURE WORK [--splats N] [--cells N] [NAME=VALUE...]

CAPTURE has a COLMAP model in sparse/0, as from town.py. The runs go into WORK. The undivided one
may grow to as many splats as the cells got, or as fit `max_vram`. It needs Pillow.
"""

import csv
import json
import math
import os
import re
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from methods import TEST_EVERY, all_views, binary_points, poses_file, product, text_points

MOST_POINTS = 5000
CONE = math.tan(math.radians(20))  # stands for a view's picture
LEAST_SHARE = 0.2  # of a view's points that lie outside its main cell, if it spans a border
# How the runs of each stage are named.
STAGES = {"train": r".*cells\.graphrun/\d+", "crop": r"item \d+", "join": r".*joined\.graphrun/\d+"}
# So dense that `max_splats` or the memory sets the number.
DENSE = "version: 1\nextends: train.yaml\nnodes:\n  densify: {density: 1000}\n"


class Cost(NamedTuple):
    seconds: float
    host_mib: float  # the peak
    inner_runs: dict[str, float]  # their seconds, by their names


def run(graphrun: str, *arguments: str) -> Cost:
    start, inner_runs = time.monotonic(), {}
    with subprocess.Popen([graphrun, *arguments], stderr=subprocess.PIPE, text=True) as child:
        for line in child.stderr or ():
            print(line, end="", file=sys.stderr)
            if said := re.search(r"the run for (.*) took ([\d.]+) s$", line):
                inner_runs[said[1]] = float(said[2])
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"graphrun {' '.join(arguments)} failed")
    return Cost(time.monotonic() - start, usage.ru_maxrss / 1024, inner_runs)


def border_views(capture: Path, cells: Path) -> set[str]:
    listed = json.loads((cells / "start/cells.json").read_text()).values()
    boxes = [list(map(float, cell["cell.box"].split(","))) for cell in listed]
    file = poses_file(capture).with_stem("points3D")
    points = list((binary_points if file.suffix == ".bin" else text_points)(file.read_bytes()))
    owners = [
        (point.position, number)
        for point in points[:: len(points) // MOST_POINTS + 1]
        for number, box in enumerate(boxes)
        if all(box[k] <= point.position[k] < box[3 + k] for k in range(3))
    ]
    spanning = set()
    for view in all_views(poses_file(capture))[::TEST_EVERY]:
        turn, seen = view.pose[:4], Counter[int]()
        back = [turn[0], *(-part for part in turn[1:])]
        for position, owner in owners:
            turned = product(product(turn, [0.0, *position]), back)[1:]
            x, y, z = (a + b for a, b in zip(turned, view.pose[4:], strict=True))
            seen[owner] += math.hypot(x, y) < CONE * z
        if max(seen.values()) < (1 - LEAST_SHARE) * seen.total():
            spanning.add(view.photo)
    return spanning


def print_run(folder: Path, cost: Cost, border: set[str]) -> None:
    metrics = json.loads((folder / "metrics.json").read_text())
    with (folder / "views.csv").open(newline="") as views:
        scores = [float(row["psnr"]) for row in csv.DictReader(views) if row["view"] in border]
    spanning = f"{fmean(scores):.2f} on {len(scores)}" if scores else "none"
    print(
        f"| {folder.name} | {metrics['splats']:,} | {metrics['steps']:,} | {metrics['psnr']:.2f} "
        f"| {spanning} | {cost.seconds:.0f} | {metrics['peak_vram_bytes'] >> 20:,} "
        f"| {cost.host_mib:,.0f} |"
    )


def stage_times(cost: Cost) -> dict[str, list[float]]:
    """The seconds of the runs that ranks share, in their order."""
    return {
        stage: [seconds for name, seconds in cost.inner_runs.items() if re.fullmatch(names, name)]
        for stage, names in STAGES.items()
    }


def print_speed_up(alone: Cost, in_shares: Cost, gpus: int) -> None:
    """The ranks take the cells in turn and one share of the join each, and all else is serial."""
    stages = stage_times(alone)
    serial = alone.seconds - sum(sum(times) for times in stages.values())
    shared = stage_times(in_shares) | {"train": stages["train"]}
    waits = {
        stage: max(sum(times[rank::gpus]) for rank in range(gpus))
        for stage, times in shared.items()
    }
    print(f"\n| Seconds | One GPU | {gpus} GPUs, computed |\n|---|---|---|")
    print(f"| serial | {serial:.1f} | {serial:.1f} |")
    for stage, times in stages.items():
        print(f"| {stage} | {sum(times):.1f} | {waits[stage]:.1f} |")
    print(f"\nThat is {alone.seconds / (serial + sum(waits.values())):.1f} times as fast.")


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("capture", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("settings", nargs="*", help="NAME=VALUE, for both runs")
    parser.add_argument("--splats", type=int, help="to grow to; default: as the recipe finds")
    parser.add_argument("--cells", type=int)
    parser.add_argument("--gpus", type=int, default=4, help="to compute the time for; 1: none")
    parser.add_argument("--long", action="store_true", help="adds a run with the cells' steps")
    parser.add_argument("--graphrun", default=str(Path(__file__).parents[2] / "build/graphrun"))
    options = parser.parse_intermixed_args()
    if not poses_file(options.capture).is_file():
        parser.error(f"{options.capture} has no COLMAP model in sparse/0")
    if options.work.exists():
        parser.error(f"{options.work} exists; choose a new folder")
    options.work.mkdir(parents=True)
    dense, joined, whole = (options.work / name for name in ("dense.yaml", "cells", "undivided"))
    dense.write_text(DENSE)
    common = [f"data={options.capture}", f"test_every={TEST_EVERY}", *options.settings]
    own = [f"recipe={dense}", f"max_splats={options.splats}"] if options.splats else []
    own += [f"cells={options.cells}"] if options.cells else []
    divided = run(options.graphrun, "large.yaml", f"out={joined}", *common, *own)
    metrics = json.loads((joined / "metrics.json").read_text())
    alike = [str(dense), *common, f"max_splats={metrics['splats']}"]
    runs = {joined: divided, whole: run(options.graphrun, *alike, f"out={whole}")}
    if options.long:
        long = options.work / "long"
        runs[long] = run(options.graphrun, *alike, f"out={long}", f"steps={metrics['steps']}")
    border = border_views(options.capture, joined / "cells.graphrun")
    print("| Run | Splats | Steps | PSNR | Across borders | Seconds | Device MiB | Host MiB |")
    print("|---" * 8 + "|")
    for folder, cost in runs.items():
        print_run(folder, cost, border)
    if options.gpus > 1:
        (joined / "splats.ply").unlink()  # is written again, and may take much of the disk
        again = ["resume=true", "overwrite=true", f"shares={options.gpus}"]
        in_shares = run(options.graphrun, "large.yaml", f"out={joined}", *common, *own, *again)
        print_speed_up(divided, in_shares, options.gpus)
    return 0


if __name__ == "__main__":
    sys.exit(main())
