"""Runs graphrun for the benchmark's cases."""

import csv
import json
import shutil
import subprocess
import sys
from argparse import Namespace
from pathlib import Path
from statistics import linear_regression

from cases import Case, Json, Numbers, RefusedError, means

GROWING_STEPS = 1500
LARGE_STEPS = 150
QUEUED_STEPS = 16
COUNTS = ("pairs", "hits", "longest_list", "gradient_share")

# In place of the usual results, which would take longer to write than the steps take.
ONLY_TIMES = (
    "results=null",
    "folder={use: output-folder, path: $out, save_graph: false}",
    'history={use: write-curves, folder: "${folder.folder}", loss: 0, splats: 0}',
    'metrics={use: write-metrics, when: final, path: "${folder.folder}/metrics.json",'
    " splats: len(splats.means), train_views: scene.views, test_views: 0,"
    " image_bytes: scene.image_bytes, scored: false, psnr: 0, ssim: 0}",
)


def say(words: str) -> None:
    print(f"bench: {words}", file=sys.stderr, flush=True)


def metrics(folder: Path) -> Json:
    return dict(json.loads((folder / "metrics.json").read_bytes()))


def timed_steps(folder: Path) -> list[Numbers]:
    """The rows of metrics.csv, less the first third, in which buffers grow and variants are tried.

    Those of the last queue are left out too: a driver may report all of them at once.
    """
    with (folder / "metrics.csv").open(encoding="utf-8", newline="") as file:
        rows = [{k: float(v) for k, v in row.items() if v} for row in csv.DictReader(file)]
    rows = rows[len(rows) // 3 :]
    return rows[:-QUEUED_STEPS] if len(rows) > 2 * QUEUED_STEPS else rows


def step_milliseconds(folder: Path) -> float:
    """A slope, since the host sees steps end several at a time."""
    seconds = [row["seconds"] for row in timed_steps(folder)]
    if len(seconds) == 1:
        return 1000 * seconds[0]
    return 1000 * linear_regression(range(len(seconds)), seconds).slope


def graph_arguments(graph: str) -> list[str]:
    name, _, effort = graph.partition("@")
    return [f"{name}.yaml"] + ([f"effort={effort}"] if effort else [])


class Runner:
    def __init__(self, options: Namespace, scratch: Path) -> None:
        self.options = options
        self.results: Path = options.out or scratch
        self.models: dict[str, Path] = {}
        self.work: dict[str, Numbers] = {}
        # Version 0.1.0 can only time a given model.
        self.counts_work = options.large and not self.call("nodes", "count-work").returncode
        if options.large and not (self.counts_work or options.model):
            raise RefusedError(f"{options.graphrun} cannot grow a model; give it one with --model")

    def call(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [self.options.graphrun, *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            text=True,
            check=False,
        )

    def run(self, case: Case, kind: str, folder: Path, arguments: list[str]) -> bool:
        data = [] if case.scene == "sample" else [f"data={self.options.data / case.scene}"]
        done = self.call(*arguments, *data, f"out={folder}")
        lines = done.stdout.splitlines()
        summary = next((line for line in lines if " splats; " in line), "done")
        say(f"{case.graph} on {case.scene}, {kind}: {'failed' if done.returncode else summary}")
        if done.returncode:
            print(*lines[-20:], sep="\n", file=sys.stderr)
            case.failures += 1
        return not done.returncode

    def discard(self, folder: Path) -> None:
        if not self.options.out:
            shutil.rmtree(folder, ignore_errors=True)

    def measure(self, graph: str, scene: str) -> Case:
        options = self.options
        case = Case(graph, scene, options.graphrun, " ".join(options.settings), options.size)
        if options.large:
            self.time_large_job(case)
        else:
            self.train(case)
        return case

    def train(self, case: Case) -> None:
        for repeat in range(1, self.options.repeats + 1):
            folder = self.results / f"{case.graph}-{case.scene}-{repeat}"
            arguments = graph_arguments(case.graph) + self.options.settings
            if self.run(case, "training", folder, arguments):
                case.training.append(metrics(folder))
                if repeat == self.options.repeats and self.options.frames:
                    self.render(case, folder)
            self.discard(folder)

    def render(self, case: Case, folder: Path) -> None:
        frames, size = self.options.frames, self.options.size
        width, height = size.split("x")
        say(f"{case.title}: rendering {frames} frames of {size}; --frames 0 skips this")
        arguments = ["frame-rate.yaml", f"model={folder / 'splats.ply'}", f"frames={frames}"]
        arguments += [f"width={width}", f"height={height}"]
        if self.run(case, "rendering", folder / "frames", arguments):
            case.rendering.append(metrics(folder / "frames"))

    def grow(self, case: Case) -> Path:
        """The scene's model, which is trained once for all graphs."""
        if case.scene not in self.models:
            folder, splats = self.results / f"model-{case.scene}", self.options.splats
            arguments = ["train.yaml", f"steps={GROWING_STEPS}", f"max_splats={splats}"]
            arguments += [f"densify.wanted={splats}", "densify.every=2%", "test_every=0"]
            arguments += ["results.report=false", *self.options.settings]
            self.run(case, "growing a model", folder, arguments)
            self.models[case.scene] = folder / "splats.ply"
        return self.models[case.scene]

    def time_large_job(self, case: Case) -> None:
        case.model = str(self.options.model or self.grow(case))
        if case.failures:
            return
        job = [f"model={case.model}", f"steps={LARGE_STEPS}", "test_every=0"]
        if self.counts_work:
            # Every pixel in every step, and no second reading of the model to check it.
            job += ["coarse=false", "scene.model=null"]
        job += self.options.settings
        timed = [*graph_arguments(case.graph), "densify=null", *ONLY_TIMES, *job]
        for repeat in range(1, self.options.repeats + 1):
            for kind, runs in (("resident", case.resident), ("streamed", case.streamed)):
                folder = self.results / f"{case.graph}-{case.scene}-{kind}-{repeat}"
                stream = "true" if kind == "streamed" else "false"
                if self.run(case, kind, folder, [*timed, f"scene.stream={stream}"]):
                    runs.append(metrics(folder) | {"step_ms": step_milliseconds(folder)})
        if self.counts_work:
            case.work = self.count_work(case, job)

    def count_work(self, case: Case, job: list[str]) -> Numbers:
        """In a run of its own, so that counting is not timed."""
        folder = self.results / f"work-{case.scene}"
        if case.scene not in self.work and self.run(case, "counting", folder, ["work.yaml", *job]):
            mean = means(timed_steps(folder))
            self.work[case.scene] = {key: mean[key] for key in COUNTS}
        return self.work.get(case.scene, {})
