"""The command line of tools/bench."""

import re
import shutil
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import NoReturn

from cases import Case, RefusedError, pooled
from report import print_tables, read_json, write_json
from runs import Runner, say

USAGE = """\
usage: tools/bench DATA [OPTION...] [NAME=VALUE...]
       tools/bench --from FILE... [--json FILE] [--plot FILE]

DATA holds a folder for each scene. NAME=VALUE goes to every training run; no target is then judged.

  --graphs A,B     default: train,fast,train@4,adc,mcmc,low-memory; train@4 is train.yaml effort=4
  --scenes A,B     default: train,bonsai, and plush if DATA has it; "sample" is the built-in scene
  --repeats N      runs of each graph on each scene, whose mean is judged; default: 1
  --frames N       frames to render of each last model, for its frame rate; default: 3000; 0: none
  --size WxH       of those frames; default: 1920x1080
  --json FILE      also write the results, and every run's metrics, to this file
  --plot FILE      also draw PSNR against seconds, as .svg or .png
  --from FILE...   run nothing, and take the results that --json wrote to these files
  --out DIR        keep the runs' results in this folder
  --graphrun PATH  default: build/graphrun, else the one on PATH

  --large          time and count the steps of one model instead; default: adc on facade
  --model FILE     that model; default: one that is trained briefly, into model-SCENE under --out
  --splats N       in the one that is trained; default: 3000000

Exit status: 0 every run ended, targets met or not; 1 a run failed; 2 a wrong argument."""

NAME = r"\w[\w.-]*"
COUNT = r"[1-9]\d{0,8}"


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise RefusedError(message)

    def format_help(self) -> str:
        return USAGE + "\n"


def matching(pattern: str, text: str, otherwise: str) -> str:
    if not re.fullmatch(pattern, text, re.ASCII):
        raise RefusedError(otherwise)
    return text


def names(listed: str, pattern: str) -> list[str]:
    return [
        matching(pattern, name, f"'{name}' is no plain name of a graph or scene")
        for name in dict.fromkeys(listed.split(","))
    ]


def parse() -> Namespace:
    parser = Parser(allow_abbrev=False)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--from", dest="stored", nargs="+", action="extend", type=Path)
    parser.add_argument("--large", action="store_true")
    for name in ("graphs", "scenes", "repeats", "frames", "size", "splats", "graphrun"):
        parser.add_argument(f"--{name}")
    for name in ("json", "plot", "out", "model"):
        parser.add_argument(f"--{name}", type=Path)
    options = parser.parse_intermixed_args()
    given = {name for name, value in vars(options).items() if value}
    if options.stored and given - {"stored", "json", "plot"}:
        raise RefusedError("--from runs nothing, and goes only with --json and --plot")
    if given & {"model", "splats"} and not options.large:
        raise RefusedError("--model and --splats go with --large")
    if options.plot and options.large:
        raise RefusedError("a large job has no scores for --plot")
    if options.plot and options.plot.suffix not in (".svg", ".png"):
        raise RefusedError("--plot takes a name that ends in .svg or .png")
    for path in (options.json, options.plot):
        if path and (path.is_dir() or not path.parent.is_dir()):
            raise RefusedError(f"cannot write {path}")
    return options


def settle_scenes(options: Namespace) -> None:
    options.settings = [word for word in options.words if "=" in word and not Path(word).is_dir()]
    folders = [word for word in options.words if word not in options.settings]
    if len(folders) > 1:
        raise RefusedError(f"unexpected '{folders[1]}'")
    data = options.data = Path(folders[0]) if folders else None
    usual = "train,bonsai,plush" if data and (data / "plush").is_dir() else "train,bonsai"
    options.scenes = names(options.scenes or ("facade" if options.large else usual), NAME)
    for scene in options.scenes:
        if scene != "sample" and not data:
            raise RefusedError("the folder of the scenes is missing")
        if scene != "sample" and data and not (data / scene).is_dir():
            raise RefusedError(f"there is no scene {data / scene}")
    if options.model and len(options.scenes) > 1:
        raise RefusedError("--model goes with one scene")
    if options.model and not options.model.is_file():
        raise RefusedError(f"there is no model {options.model}")


def settle_runs(options: Namespace) -> None:
    usual = "adc" if options.large else "train,fast,train@4,adc,mcmc,low-memory"
    graphs = (options.graphs or usual).replace(".yaml", "")
    options.graphs = names(graphs, NAME + r"(@\d+(\.\d+)?)?")
    for name, default, least in (("repeats", 1, 1), ("frames", 3000, 0), ("splats", 3_000_000, 1)):
        text = getattr(options, name) or str(default)
        complaint = f"--{name} takes a whole number from {least}"
        setattr(options, name, int(matching(f"{least}|{COUNT}", text, complaint)))
    size = options.size or "1920x1080"
    options.size = matching(f"{COUNT}x{COUNT}", size, "--size is like 1920x1080")
    built = shutil.which(Path(__file__).resolve().parents[2] / "build/graphrun")
    options.graphrun = str(options.graphrun or built or "graphrun")
    if not shutil.which(options.graphrun):
        raise RefusedError(f"the program '{options.graphrun}' was not found")


def measure(options: Namespace) -> list[Case]:
    settle_scenes(options)
    settle_runs(options)
    cases = []
    with tempfile.TemporaryDirectory() as scratch:
        runner = Runner(options, Path(scratch))
        if options.json:
            options.json.touch()
        for graph in options.graphs:
            for scene in options.scenes:
                cases.append(runner.measure(graph, scene))
                if options.json:  # so that a benchmark that is cut short keeps what it has
                    write_json(cases, options.json)
    return cases


def main() -> int:
    options = parse()
    if options.stored:
        cases = pooled(case for path in options.stored for case in read_json(path))
        if options.json:
            write_json(cases, options.json)
    else:
        cases = measure(options)
    print_tables(cases)
    if options.plot:
        from chart import draw  # only this needs matplotlib

        draw(cases, options.plot)
    return int(any(case.failures for case in cases))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (RefusedError, OSError) as error:
        say(f"{error}; see 'tools/bench --help'")
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
