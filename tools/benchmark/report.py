"""The benchmark's tables, and its JSON."""

import json
from dataclasses import asdict, fields
from pathlib import Path

from cases import Case, Json, Numbers, RefusedError, distinct
from targets import judge

# For each number, its title and decimals.
TRAINING = {
    "seconds": ("seconds", 1),
    "extra_seconds": ("extra", 1),
    "psnr": ("PSNR", 2),
    "ssim": ("SSIM", 3),
    "splats": ("splats", 0),
    "peak_mib": ("MiB", 0),
    "gpu_idle_percent": ("idle%", 1),
    "host_core_percent": ("host%", 1),
    "fps": ("fps", 1),
}
LARGE = {
    "splats": ("splats", 0),
    "resident_ms": ("resident", 2),
    "streamed_ms": ("streamed", 2),
    "streaming_percent": ("more%", 1),
    "resident_mib": ("MiB", 0),
    "pairs": ("pairs", 0),
    "hits": ("hits", 0),
    "longest_list": ("longest", 0),
    "gradient_share": ("gradient", 3),
}
Columns = dict[str, tuple[str, int]]


def print_cells(label: str, cells: list[str]) -> None:
    print((f"{label:36}" + "".join(f" {cell:>8}" for cell in cells)).rstrip())


def print_row(label: str, numbers: Numbers, columns: Columns) -> None:
    if numbers:
        cells = [f"{numbers[k]:.{d}f}" if k in numbers else "" for k, (_, d) in columns.items()]
        print_cells(label, cells)


def print_case(case: Case, cases: list[Case], columns: Columns) -> None:
    verdict, runs = judge(case, cases), len(case.training + case.resident)
    print()
    print_row(case.title + (f", {runs} runs" if runs > 1 else ""), case.mean, columns)
    if case.failures:
        print("  " if case.mean else f"{case.title}: ", case.failures, " FAILED", sep="")
    for condition in ("graphrun", "device", "settings", "frame_size"):
        own = getattr(case, condition)
        if own and any(getattr(other, condition) != own for other in cases if other.mean):
            print(f"  {condition}: {own}")
    bounds = {"at most": verdict.at_most, "at least": verdict.at_least, "aim": verdict.aim}
    for label, numbers in (bounds | verdict.peers).items():
        print_row(f"  {label}", numbers, columns)
    if verdict.missed is not None:
        words = " ".join(["MISSED:", *verdict.missed]) if verdict.missed else "no target missed"
        unjudged = " ".join(["; not judged:", *verdict.not_judged]) if verdict.not_judged else ""
        print(f"  {words}{unjudged}")


def print_table(cases: list[Case], columns: Columns, legend: str) -> None:
    if cases:
        print(f"\n{legend}\n")
        print_cells("", [title for title, _ in columns.values()])
    for case in cases:
        print_case(case, cases, columns)


def print_tables(cases: list[Case]) -> None:
    device = distinct(case.device for case in cases) or "unknown"
    print(f"Device: {device}. Targets and other trainers: an H100, or with † an H200.")
    if settings := distinct(case.settings for case in cases):
        print(f"With {settings}, so no target is judged.")
    size = distinct(case.frame_size for case in cases)
    print_table(
        [case for case in cases if not case.model],
        TRAINING,
        f"extra: total less training seconds. fps: rendering at {size}.",
    )
    print_table(
        [case for case in cases if case.model],
        LARGE,
        "Milliseconds a step with resident and streamed photos, and the mean counts of a step.",
    )


def write_json(cases: list[Case], path: Path) -> None:
    results = {
        "device": distinct(case.device for case in cases) or None,
        "settings": distinct(case.settings for case in cases),
        "frame_size": distinct(case.frame_size for case in cases),
        "cases": [asdict(c) | {"mean": c.mean} | asdict(judge(c, cases)) for c in cases],
    }
    path.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")


def read_case(stored: Json) -> Case:
    case = Case(**{field.name: stored[field.name] for field in fields(Case)})
    judge(case, [case])  # fails here on a run that lacks a number
    return case


def read_json(path: Path) -> list[Case]:
    try:
        return [read_case(stored) for stored in json.loads(path.read_bytes())["cases"]]
    except OSError as error:
        raise RefusedError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise RefusedError(f"{path} is not what --json writes: {error!r}") from error
