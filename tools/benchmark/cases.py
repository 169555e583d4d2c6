"""What the benchmark has measured: one case for each graph on each scene."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, TypeAlias

Json: TypeAlias = dict[str, Any]
Numbers: TypeAlias = dict[str, float]


class RefusedError(Exception):
    """An argument is wrong."""


@dataclass
class Case:
    graph: str  # such as "fast", or "train@4" with an effort
    scene: str
    graphrun: str
    settings: str
    frame_size: str
    model: str = ""  # that of a large job, and else empty
    failures: int = 0
    training: list[Json] = field(default_factory=list)  # each run's metrics.json
    rendering: list[Json] = field(default_factory=list)
    resident: list[Json] = field(default_factory=list)  # of a large job, with "step_ms" added
    streamed: list[Json] = field(default_factory=list)
    work: Numbers = field(default_factory=dict)  # its counts, as means over the timed steps

    @property
    def device(self) -> str:
        return distinct(run["device"] for run in self.training + self.resident + self.streamed)

    @property
    def conditions(self) -> tuple[str, ...]:
        return self.scene, self.graphrun, self.settings, self.frame_size, self.model, self.device

    @property
    def title(self) -> str:
        name, _, effort = self.graph.partition("@")
        return f"{name}.yaml{effort and ' effort=' + effort}, {self.scene}"

    @property
    def mean(self) -> Numbers:
        if self.model:
            return self.mean_of_large_job()
        return means([*map(of_training, self.training), *map(of_rendering, self.rendering)])

    def mean_of_large_job(self) -> Numbers:
        mean = means(
            {f"{photos}_ms": run["step_ms"], f"{photos}_mib": mib(run), "splats": run["splats"]}
            for photos, runs in (("resident", self.resident), ("streamed", self.streamed))
            for run in runs
        )
        if mean.get("resident_ms") and self.streamed:
            mean["streaming_percent"] = 100 * (mean["streamed_ms"] / mean["resident_ms"] - 1)
        return mean | self.work


def distinct(texts: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(filter(None, texts)))


def mib(run: Json) -> float:
    return float(run["peak_vram_bytes"]) / 2**20


def percent(share: float | None) -> float | None:
    return None if share is None else 100 * share


def of_training(run: Json) -> Json:
    return {
        "seconds": run["train_seconds"],
        "extra_seconds": run["total_seconds"] - run["train_seconds"],
        "psnr": run.get("psnr"),
        "ssim": run.get("ssim"),
        "splats": run["splats"],
        "peak_mib": mib(run),
        "gpu_idle_percent": percent(run["engine"]["gpu_idle_share"]),
        "host_core_percent": percent(run["engine"]["host_core_share"]),
    }


def of_rendering(run: Json) -> Json:
    return {"fps": run["steps"] * run["test_views"] / run["train_seconds"]}


def means(rows: Iterable[Json]) -> Numbers:
    """The mean for each key, over the rows that know its value."""
    values: dict[str, list[float]] = {}
    for row in rows:
        for key, value in row.items():
            if value is not None:
                values.setdefault(key, []).append(value)
    return {key: fmean(known) for key, known in values.items()}


def pooled(cases: Iterable[Case]) -> list[Case]:
    """Joins the runs of cases that are the same in every condition."""
    joined: dict[tuple[str, ...], Case] = {}
    for case in cases:
        first = joined.setdefault((case.graph, *case.conditions), case)
        if first is not case:
            first.failures += case.failures
            first.training += case.training
            first.rendering += case.rendering
            first.resident += case.resident
            first.streamed += case.streamed
    return list(joined.values())
