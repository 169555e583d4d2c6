"""Sweeps, `for-each` and large.yaml, alone and over real MPI ranks. It drives $GRAPHRUN."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops

GRAPHRUN = os.environ["GRAPHRUN"]
ROOT = Path(__file__).parents[2]
HAS_MPI = shutil.which("mpirun") and (Path(GRAPHRUN).parent / "share/graphrun/mpi.module").exists()

# The ranks stay on this machine. MPI's own leaks are not ours to find.
LOCAL_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_plm": "isolated",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_btl_tcp_if_include": "lo",
    "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0",
}

PRODUCT = """version: 1
params: {a: 1, b: 1, out: required, resume: false, overwrite: false}
require: {a > 0: a must be positive}
nodes:
  folder: {use: output-folder, path: $out, resume: $resume, overwrite: $overwrite}
  product: {map: double(x * y), type: double, x: $a, y: $b}
  save: {use: write-json, when: final, path: "${folder.folder}/metrics.json",
         values: product.result, names: product}
"""
OUTER = """version: 1
params: {graph: product.yaml, more: {}, over_ranks: true}
nodes:
  each: {use: for-each, graph: $graph, list: list.json, folder: items, numbers: {b: 2 + 3},
         also: $more}
"""


class Case(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        (self.folder / "product.yaml").write_text(PRODUCT)
        (self.folder / "outer.yaml").write_text(OUTER)
        self.log = self.folder / "said"

    def start(self, line: str, ranks: int = 0, transport: str = "vader") -> subprocess.Popen[bytes]:
        if ranks and not HAS_MPI:
            self.skipTest("Open MPI is not installed")
        launcher = f"mpirun --oversubscribe --bind-to none --mca btl self,{transport} -n {ranks}"
        with self.log.open("w") as log:
            child = subprocess.Popen(
                [*(launcher.split() if ranks else []), GRAPHRUN, *line.split()],
                cwd=self.folder,
                env=os.environ | (LOCAL_MPI if ranks else {}),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self.addCleanup(child.wait)
        self.addCleanup(child.terminate)
        return child

    def command(self, line: str, status: int = 0, ranks: int = 0, transport: str = "vader") -> str:
        self.assertEqual(self.start(line, ranks, transport).wait(), status, self.log.read_text())
        return self.log.read_text()

    def read(self, name: str) -> dict:
        return json.loads((self.folder / name).read_text())


class Sweeps(Case):
    def test_every_combination_runs_once_and_ends_in_the_table(self) -> None:
        said = self.command("sweep product.yaml a=2 b=5 a=3 b=7 out=s")
        self.assertRegex(said, r"product +10 +14 +15 +21\n")
        first = (self.folder / "s/a=2,b=5/metrics.json").stat().st_mtime_ns
        self.assertIn("already holds", self.command("sweep product.yaml a=2 a=3 b=5 b=7 out=s", 2))
        said = self.command("sweep product.yaml a=2 a=4 b=5 b=7 out=s resume=true")
        self.assertRegex(said, r"product +10 +14 +20 +28\n")
        self.assertEqual((self.folder / "s/a=2,b=5/metrics.json").stat().st_mtime_ns, first)

    def test_mistakes_are_found_before_any_run(self) -> None:
        many = " ".join(f"{name}={value}" for name in "ab" for value in range(1, 66))
        for words, cause in (
            ("a=1 a=-1 out=s", "a must be positive"),
            ("a=1 a=2", "out=FOLDER"),
            ("a=1 a=1 out=s", "each value once"),
            ("a=1 c=1 out=s", "no parameter 'c'"),
            ("a out=s", "expected NAME=VALUE"),
            (f"{many} out=s", "at most 4,096"),
        ):
            self.assertIn(cause, self.command(f"sweep product.yaml {words}", 2))
            self.assertFalse((self.folder / "s").exists())

    def test_four_ranks_share_the_runs_over_loopback(self) -> None:
        said = self.command("sweep product.yaml a=1 a=2 a=3 a=4 a=5 out=s", 0, 4, "tcp")
        self.assertRegex(said, r"product +1 +2 +3 +4 +5\n")
        for value in range(1, 6):
            self.assertEqual(said.count(f"for s/a={value} on rank {(value - 1) % 4}\n"), 1)


class Lists(Case):
    def test_each_item_gets_its_own_arguments_after_the_common_ones(self) -> None:
        (self.folder / "list.json").write_text('{"x": {"a": 2}, "y": {"a": "1 + 2", "b": 2}}')
        self.command("check outer.yaml")
        self.assertFalse((self.folder / "items").exists())
        self.command("outer.yaml")
        self.assertEqual([self.read(f"items/{n}/metrics.json")["product"] for n in "xy"], [10, 6])

    def test_further_arguments_may_have_dots_and_are_checked(self) -> None:
        (self.folder / "list.json").write_text('{"x": {"a": 2}}')
        self.command("outer.yaml more.product.y=7 more.product.x=null")
        self.assertEqual(self.read("items/x/metrics.json")["product"], 14)
        self.assertIn("no parameter 'c'", self.command("check outer.yaml more.c=7", 2))

    def test_each_rank_gets_one_share(self) -> None:
        (self.folder / "product.yaml").write_text(
            PRODUCT.replace("a: 1, b: 1,", "share: 0, shares: 1, a: share + 1, b: shares,")
        )
        (self.folder / "shares.yaml").write_text(
            "version: 1\nparams: {over_ranks: true}\n"
            "nodes: {each: {use: for-each, graph: product.yaml, shares: 0, folder: ranks}}\n"
        )
        for folder, words, ranks, products in (
            ("ranks", "", 2, [2, 4]),
            ("alone", "each.folder=alone", 0, [1]),
            ("three", "each.folder=three each.shares=3", 0, [3, 6, 9]),
        ):
            self.command(f"shares.yaml {words}", ranks=ranks)
            files = sorted((self.folder / folder).glob("*/metrics.json"))
            self.assertEqual([self.read(file)["product"] for file in files], products)
        self.assertIn("either a list or shares", self.command("shares.yaml each.list=x.json", 2))

    def test_wrong_lists_are_refused(self) -> None:
        for text, cause in (
            ("[]", "expected an object"),
            ('{"../x": {}}', "folder's name"),
            ('{"x": 1}', "object of arguments"),
            ('{"x": {"a": [1]}}', "a must be a text"),
        ):
            (self.folder / "list.json").write_text(text)
            self.assertIn(cause, self.command("outer.yaml", 2))

    def test_a_graph_that_runs_itself_is_refused(self) -> None:
        (self.folder / "self.yaml").write_text(
            "version: 1\nparams: {out: x}\n"
            "nodes: {each: {use: for-each, graph: self.yaml, folder: $out}}\n"
        )
        self.assertIn("does self.yaml run itself?", self.command("self.yaml", 2))

    def test_a_failing_rank_ends_the_launch_with_its_cause(self) -> None:
        (self.folder / "list.json").write_text('{"x": {"a": 2}, "y": {"a": -1}}')
        said = self.command("outer.yaml", 2, ranks=2)
        self.assertIn("a must be positive", said)
        self.assertIn("items/y on rank 1 has not finished", said)

    def test_a_mistake_on_the_first_rank_releases_the_others(self) -> None:
        self.assertIn("list.json", self.command("outer.yaml", 2, ranks=2))


class Cells(Case):
    LINE = "large.yaml data=town cells=2 steps=12 deterministic=true tiles=true"

    def make_town(self, *options: str) -> None:
        town = [ROOT / "tools/benchmark/town.py", self.folder / "town", "--views=100", "--width=32"]
        subprocess.run([sys.executable, "-B", *town, *options], check=True)

    def wait_for(self, launch: subprocess.Popen[bytes], condition: Callable[[str], bool]) -> None:
        while not condition(self.log.read_text()):
            self.assertIsNone(launch.poll(), self.log.read_text())
            time.sleep(0.01)

    def rank_of(self, launch: subprocess.Popen[bytes], rank: int) -> int:
        lists = Path(f"/proc/{launch.pid}/task").glob("*/children")
        children = [int(child) for file in lists for child in file.read_text().split()]
        mark = f"OMPI_COMM_WORLD_RANK={rank}\0".encode()
        return next(c for c in children if mark in Path(f"/proc/{c}/environ").read_bytes())

    def check_renders(self, run: str, words: str = "") -> None:
        """Drawing only what each view may see gives the pictures of the whole model."""
        self.command(f"render.yaml model={run}/splats.ply data=town test_every=8 out=whole {words}")
        renders = sorted((self.folder / run / "renders").iterdir())
        self.assertEqual(len(renders), 13)
        for render in renders:
            with (
                Image.open(render) as a,
                Image.open(self.folder / "whole/renders" / render.name) as b,
            ):
                self.assertLessEqual(
                    max(max(band) for band in ImageChops.difference(a, b).getextrema()), 1
                )

    def splats_of(self, name: str) -> np.ndarray:
        rows = (self.folder / name).read_bytes().split(b"end_header\n")[1]
        return np.frombuffer(rows, np.float32).reshape(-1, 62)

    def check_joined_model(self) -> None:
        self.check_renders("one")

        # No splat splits in so few steps, so cropping leaves about one for each first splat.
        metrics, coarse = (
            self.read(f"one/{f}metrics.json") for f in ("", "cells.graphrun/coarse/")
        )
        self.assertAlmostEqual(metrics["splats"] / coarse["splats"], 1, delta=0.02)
        self.assertEqual(metrics["steps"], 36)
        scores = np.loadtxt(self.folder / "one/views.csv", delimiter=",", skiprows=1, usecols=1)
        self.assertAlmostEqual(metrics["psnr"], scores.mean(), places=4)
        self.assertGreater(metrics["psnr"], coarse["psnr"])
        views = [set(self.read(f"one/cells.graphrun/start/{cell}.json")) for cell in range(2)]
        self.assertEqual(len(views[0] | views[1]), metrics["train_views"])
        self.assertLess(max(map(len, views)), metrics["train_views"])

    def check_tiles(self) -> None:
        index = self.read("one/tiles/lod-meta.json")
        self.assertEqual(index["counts"][0], self.read("one/metrics.json")["splats"])
        for leaf in index["tree"]["children"]:
            counts = [leaf["lods"][str(level)]["count"] for level in range(index["lodLevels"])]
            self.assertEqual(counts[1:], [(count + 1) // 2 for count in counts[:-1]])
            for level in leaf["lods"].values():
                name = index["filenames"][level["file"]]
                self.assertEqual(self.read(f"one/tiles/{name}")["count"], level["count"])
        self.command("convert.yaml model=one/tiles/3_1 to=tile.ply")

    def results_of(self, run: str) -> dict[str, object]:
        folder, metrics = self.folder / run, self.read(f"{run}/metrics.json")
        self.assertFalse((folder / "joined.graphrun").exists())
        files = [folder / "splats.ply", folder / "views.csv", *folder.glob("renders/*")]
        files += [folder / "tiles/lod-meta.json", *folder.glob("tiles/*/*")]
        pictures = re.findall(r"data:image/jpeg[^\"]*", (folder / "report.html").read_text())
        self.assertEqual(len(pictures), 18)  # three of each of the three best and worst views
        return {str(file.relative_to(folder)): file.read_bytes() for file in files} | {
            "scores": (metrics["psnr"], metrics["ssim"]),
            "pictures": pictures,
        }

    def test_the_method_adds_splats_only_near_its_box(self) -> None:
        self.make_town()
        line = "train.yaml data=town steps=25 densify.density=1000 with=cell scene.only=few.json"
        (self.folder / "few.json").write_text('["000044.jpg", "nothing.jpg"]')
        self.assertIn("no view called 'nothing.jpg'", self.command(f"check {line}", 2))
        (self.folder / "few.json").write_text('["000044.jpg", "000045.jpg"]')
        self.assertIn("has no depth maps", self.command(f"check {line} with=depth", 2))
        for margin in (0, 100):
            self.command(f"{line} cell.box=50,50,0,51,51,1 cell.margin={margin} out={margin}")
        far, near = self.read("0/metrics.json"), self.read("100/metrics.json")
        self.assertEqual((far["train_views"], far["test_views"]), (2, 0))
        self.assertLessEqual(far["splats"], 10000)
        self.assertGreater(near["splats"], 10000)

    def test_a_model_too_large_to_hold_is_drawn_in_layers_and_exported(self) -> None:
        self.make_town()
        # Through a lens, splats are drawn by their distance. Every other test view gets one, and a
        # larger photo.
        model = self.folder / "town/sparse/0"
        with (model / "cameras.txt").open("a") as cameras:
            cameras.write("2 OPENCV_FISHEYE 48 36 18 18 24 18 0 0 0 0\n")
        poses = (model / "images.txt").read_text()
        for view in range(1, 100, 16):
            poses = poses.replace(f" 1 {view:06}.jpg", f" 2 {view:06}.jpg")
            with Image.open(photo := self.folder / f"town/images/{view:06}.jpg") as small:
                small.resize((48, 36)).save(photo)
        (model / "images.txt").write_text(poses)
        (self.folder / "town/images/000000.jpg").unlink()  # does not shift the test views
        runs = self.folder / "o/cells.graphrun"
        for earlier in ("1", "2"):
            self.command(f"product.yaml out={runs / earlier}")
        (runs / "2/mine.txt").write_text("is the user's, in a cell that is no longer needed")

        said = self.command(
            "large.yaml data=town cells=1 steps=1 background=white scene.trust_poses=1 out=o "
            "export=glb,spz join.also.join.layer_splats=3000"
        )
        self.assertIn("up to 4 layers", said)
        self.check_renders("o", "scene.trust_poses=1")
        self.assertEqual(sorted(os.listdir(runs)), ["0", "2", "coarse", "start"])
        self.assertEqual(os.listdir(runs / "2"), ["mine.txt"])

        self.command("convert.yaml model=o/splats.glb to=back.ply")
        joined, back = self.splats_of("o/splats.ply"), self.splats_of("back.ply")
        joined = np.c_[
            joined[:, :58], joined[:, 58:] / np.linalg.norm(joined[:, 58:], axis=1)[:, None]
        ]
        np.testing.assert_allclose(back, joined, atol=1e-5)
        self.assertIn(b"background #ffffff", (self.folder / "back.ply").read_bytes())
        self.assertTrue((self.folder / "o/splats.spz").exists())

    def test_a_mistake_is_found_before_the_coarse_run(self) -> None:
        mistakes = {"with=skye": "did you mean 'sky'", "set.batch=x": "'x'", "export=obj": ".obj"}
        mistakes |= dict.fromkeys(("shares=-1", "shares=1.5"), "shares must be a whole number")
        mistakes["spz_axes=z"] = "must be rub or rdf"
        for word, cause in mistakes.items():
            said = self.command(f"large.yaml {word} out=o", 2)
            self.assertIn(cause, said)
            self.assertNotIn("cannot read", said)
            self.assertFalse((self.folder / "o").exists())
        (self.folder / "o").mkdir()
        (self.folder / "o/splats.spz").write_text("is the user's")
        self.assertIn("splats.spz is in the way", self.command("large.yaml export=spz out=o", 2))
        self.assertEqual(os.listdir(self.folder / "o"), ["splats.spz"])

    def test_each_cell_sees_a_photo_with_the_exposure_of_the_coarse_run(self) -> None:
        self.make_town("--stops=1")
        four_passes = "test_every=2 coarse.numbers.steps=200"
        self.command(
            f"large.yaml data=town cells=2 steps=1 {four_passes} scene.trust_poses=1 out=o"
        )
        metrics = self.read("o/metrics.json")
        self.assertGreater(metrics["psnr_colour_corrected"], metrics["psnr"])
        runs = self.folder / "o/cells.graphrun"
        learned = np.load(runs / "coarse/exposures.npy").reshape(-1, 12)
        names = [f"{i:06}.jpg" for i in range(1, 100, 2)]
        rows = [names.index(name) for name in self.read("o/cells.graphrun/start/1.json")]
        self.assertTrue(learned[rows].any())
        np.testing.assert_array_equal(np.load(runs / "start/1.npy"), learned[rows])
        self.assertIn("start/1.npy", (runs / "1/graph.yaml").read_text())
        self.assertIn("trust_poses: 1", (runs / "1/graph.yaml").read_text())

        # Photos that are known to be dark leave the splats brighter.
        brightness, line = [], "train.yaml data=town steps=12 with=cell cell.exposures=known.npy"
        line += " fused-adam.lr.sh0=0.1"
        for gain in (0, -0.5):
            np.save(self.folder / "known.npy", np.tile(gain * np.eye(3, 4).ravel(), (87, 1)))
            self.command(f"{line} out={gain}x")
            with Image.open(self.folder / f"{gain}x/renders/000048.png") as render:
                brightness.append(np.mean(render))
        self.assertGreater(brightness[1], 1.05 * brightness[0])

    def test_resuming_keeps_what_is_finished_and_refuses_other_cells(self) -> None:
        self.make_town()
        (self.folder / "mine.yaml").write_text("version: 1\nextends: train.yaml\n")
        (self.folder / "own.yaml").write_text("version: 1\nchanges: {loss: {weight: 2}}\n")
        line = "large.yaml data=town steps=2 recipe=mine.yaml with=own out=o resume=true"
        self.assertIn("would get 1 cell", self.command(f"check {line}"))
        self.assertIn("write set.sky.KEY", self.command(f"{line} sky.distance=5", 2))
        runs = self.folder / "o/cells.graphrun"
        runs.mkdir(parents=True)
        (runs / "1").write_text("stands in the second cell's way")
        self.command(f"{line} cells=2 max_vram=1G", 2)
        (runs / "1").unlink()

        def times() -> dict[Path, int]:
            return {file: file.stat().st_mtime_ns for file in runs.glob("*/*.ply")}

        before, saved = times(), (self.folder / "o/graph.yaml").read_text()
        for name in ("mine.yaml", "own.yaml"):
            self.assertIn(str(self.folder.resolve() / name), saved)
        self.assertIn("has 2 cells, not 3", self.command(f"{line} cells=3", 2))
        self.assertIn("other boxes or margins", self.command(f"{line} margin=0.2", 2))
        self.assertEqual((times(), (self.folder / "o/graph.yaml").read_text()), (before, saved))

        # Its own graph resumes it, also in another place. With overwrite=true, it is joined again.
        (self.folder / "o").rename(self.folder / "moved")
        self.command("moved/graph.yaml out=moved resume=true max_vram=2G score=false")
        (self.folder / "moved").rename(self.folder / "o")
        self.assertEqual(times()[runs / "0/splats.ply"], before[runs / "0/splats.ply"])
        line += " cells=2 max_vram=2G"
        self.assertIn("results are in o\n", self.command(f"{line} score=false overwrite=true"))
        self.assertFalse((self.folder / "o/joined.graphrun").exists())

        shutil.rmtree(runs)
        self.assertIn("has finished already", self.command(f"{line} score=false"))
        self.assertIn("score was false, and is true", self.command(line, 2))
        self.assertFalse(runs.exists())

    def test_the_bytes_outlast_a_killed_rank_and_other_numbers_of_ranks(self) -> None:
        self.make_town()
        self.command(f"{self.LINE} out=one")
        self.check_joined_model()
        self.check_tiles()
        self.assertIn("already holds results", self.command(f"{self.LINE} out=one", 2))

        launch = self.start(f"{self.LINE} out=many", ranks=2)
        self.wait_for(launch, lambda said: "on rank 1" in said)
        second = self.rank_of(launch, 1)
        os.kill(second, signal.SIGSTOP)
        self.wait_for(launch, lambda said: "are in many/cells.graphrun/0" in said)
        os.kill(second, signal.SIGKILL)
        self.assertNotEqual(launch.wait(), 0)
        finished = self.folder / "many/cells.graphrun/0/splats.ply"
        written = finished.stat().st_mtime_ns
        # A join that was stopped, and had more splats, would leave this.
        (self.folder / "many/joined.graphrun").mkdir()
        (self.folder / "many/joined.graphrun/splats.ply").write_bytes(bytes(1 << 23))
        self.command(f"{self.LINE} out=many resume=true", ranks=4)
        self.assertEqual(finished.stat().st_mtime_ns, written)
        one, many = self.results_of("one"), self.results_of("many")
        self.assertEqual(one.keys(), many.keys())
        self.assertEqual([name for name in one if one[name] != many[name]], [])


if __name__ == "__main__":
    unittest.main()
