"""Uses the zip for Windows as a user would, under Wine. tools/windows/test runs this.

$GRAPHRUN_ZIP is the zip, and $GRAPHRUN the command for Linux that it is compared with.
"""

import array
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import unittest
import urllib.error
import urllib.request
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
STORED = ROOT / "tests/cli/stored_runs"
# No one of Windows' older code pages has all of these.
NAME = "Füße и 写真 صور 🌲"
TINY = ["steps=40"]
EXACT = [*TINY, "deterministic=true"]
LONG = ["steps=600", *EXACT[1:]]
PATIENCE = 600  # seconds, after which a run counts as hung
ZIP = Path(os.environ["GRAPHRUN_ZIP"])
WORK = Path(tempfile.mkdtemp()).resolve()
PLACES = {WORK / "p": "P:", WORK / "q": "Q:", WORK / "share": r"\\localhost\share"}
HOME = WORK / "p" / f"Programs {NAME}" / ZIP.stem


def setUpModule():
    """Makes two drives and a network share, and unpacks the zip on the first."""
    unittest.addModuleCleanup(shutil.rmtree, WORK)
    os.environ.update(
        LC_ALL="C.UTF-8", WINEDEBUG="-all", WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe="
    )
    for variable in ("GRAPHRUN_PATH", "GRAPHRUN_SLANGC", "GRAPHRUN_DEVICE"):
        os.environ.pop(variable, None)
    prefix = Path(os.environ["WINEPREFIX"])
    prefix.mkdir(exist_ok=True)
    # Wine's services stay, and would hold open any pipe that they inherit.
    silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run(["wineserver", "--persistent"], check=True, **silent)
    unittest.addModuleCleanup(subprocess.run, ["wineserver", "--kill"])
    subprocess.run(["winecfg", "-v", "win10"], check=True, **silent)
    for cache in prefix.glob("drive_c/users/*/AppData/Local/graphrun"):
        shutil.rmtree(cache)
    for folder, device in zip(PLACES, ("p:", "q:", "unc/localhost/share")):
        folder.mkdir()
        link = prefix / "dosdevices" / device
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(folder)
    with zipfile.ZipFile(ZIP) as files:
        files.extractall(HOME.parent)


def spelled(path):
    """The path as Windows writes it."""
    (place,) = (folder for folder in PLACES if path.is_relative_to(folder))
    return "\\".join([PLACES[place], *path.relative_to(place).parts])


def scores(run):
    return json.loads((run / "metrics.json").read_text())


def numbers_in(model):
    return array.array("f", model.read_bytes().partition(b"end_header\n")[2])


class Case(unittest.TestCase):
    def setUp(self):
        name = f"{self._testMethodName[-24:]} {NAME}"
        self.here, self.there, self.share = (place / name for place in PLACES)
        for folder in (self.here, self.there, self.share):
            folder.mkdir()
        shutil.copytree(STORED / "capture", self.here / "capture")

    def start(self, *arguments, linux=False, **variables):
        command = [os.environ["GRAPHRUN"]] if linux else ["wine", spelled(HOME / "graphrun.exe")]
        process = subprocess.Popen(
            [*command, *arguments],
            cwd=self.here,
            env={**os.environ, **variables},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        signal.alarm(PATIENCE)
        return process

    def finish(self, process, status=0):
        output = process.stdout.read()
        self.assertEqual(process.wait(), status, output)
        return output

    def graphrun(self, *arguments, status=0, **options):
        return self.finish(self.start(*arguments, **options), status)

    def wait_for(self, process, pattern):
        lines = []
        for line in process.stdout:
            if found := re.search(pattern, line):
                return found
            lines.append(line)
        self.fail(f"it ended without saying {pattern}:\n{''.join(lines)}")

    def assert_same_bytes(self, first, second):
        self.assertTrue(first.read_bytes() == second.read_bytes(), f"{first} is not {second}")


class Training(Case):
    def test_the_self_test_passes(self):
        # Its kernels run only briefly, so the software driver's optimiser would not pay.
        self.assertIn("llvmpipe", self.graphrun("selftest", GALLIVM_PERF="nopt"))

    def test_the_sample_scores_as_on_linux(self):
        arguments = ["train.yaml", "steps=60", "deterministic=true"]
        self.graphrun(*arguments, "out=windows")
        self.graphrun(*arguments, "out=linux", linux=True)
        ours, theirs = scores(self.here / "windows"), scores(self.here / "linux")
        # The sample's photos are drawn with each C library's own sines and powers.
        self.assertAlmostEqual(ours["psnr"], theirs["psnr"], delta=0.005)
        self.assertAlmostEqual(ours["ssim"], theirs["ssim"], delta=0.0005)

    def test_a_stopped_or_killed_run_resumes_to_the_model_of_linux(self):
        arguments = ["train.yaml", "data=capture", *LONG, "checkpoint_every=100"]
        self.graphrun(*arguments, "out=whole", linux=True)
        for name, stop in (("stopped", signal.SIGINT), ("killed", signal.SIGKILL)):
            with self.subTest(name):
                out = self.there / name
                command = [*arguments, f"out={spelled(out)}"]
                process = self.start(*command, "--log=step@250")
                self.wait_for(process, "step 250:")
                process.send_signal(stop)
                output = self.finish(process, 1 if stop == signal.SIGINT else -stop)
                self.assertEqual("saving and stopping" in output, stop == signal.SIGINT, output)
                self.assertIn("resuming", self.graphrun(*command, "resume=true"))
                self.assert_same_bytes(out / "splats.ply", self.here / "whole/splats.ply")

    def test_a_run_that_the_release_stopped_on_linux_resumes(self):
        for out, linux in (("windows", False), ("linux", True)):
            shutil.copytree(STORED / "0.1.0/train", self.here / out)
            arguments = [f"{out}/graph.yaml", "data=capture", f"out={out}", "resume=true"]
            self.assertIn("resuming", self.graphrun(*arguments, linux=linux))
        self.assertEqual(*(scores(self.here / out)["splats"] for out in ("windows", "linux")))

    def test_cells_and_their_mesh_are_those_of_linux(self):
        small = ["downscale=8", "deterministic=true"]
        for name, linux in (("windows", False), ("linux", True)):
            cells = ["large.yaml", "cells=2", "steps=12", "export=splat"]
            self.graphrun(*cells, *small, f"out={name}", linux=linux)
            # One model for both, since the sample's photos may differ between the systems.
            mesh = ["model=windows/splats.ply", "sample=true", "max_triangles=500"]
            self.graphrun("mesh.yaml", *mesh, *small, f"to={name}.ply", linux=linux)
        ours, theirs = scores(self.here / "windows"), scores(self.here / "linux")
        self.assertAlmostEqual(ours["psnr"], theirs["psnr"], delta=0.005)
        self.assertEqual((self.here / "windows/splats.splat").stat().st_size, 32 * ours["splats"])
        self.assert_same_bytes(self.here / "windows.ply", self.here / "linux.ply")

    def test_results_are_replaced_only_when_asked(self):
        arguments = ["train.yaml", "data=capture", *TINY, "out=run"]
        self.graphrun(*arguments, "export=spz")
        (self.here / "run/mine.txt").write_text("kept")
        self.assertIn("overwrite=true", self.graphrun(*arguments, status=2))
        self.graphrun(*arguments, "overwrite=true")
        self.assertEqual([path.name for path in self.here.glob("run/*.spz")], [])
        self.assertEqual((self.here / "run/mine.txt").read_text(), "kept")

    def test_photos_without_poses_are_refused_with_advice(self):
        for command in (["train.yaml"], ["check", "train.yaml"]):
            refusal = self.graphrun(*command, r"data=capture\images", "out=run", status=2)
            self.assertIn("cannot find them on this system", refusal)

    def test_the_viewer_serves_and_holds_its_port_and_its_folder(self):
        arguments = ["train.yaml", "data=capture", *TINY, "view=true", "viewer.paused=true"]
        process = self.start(*arguments, "out=run", "viewer.port=0")
        address, port = self.wait_for(process, r"(http://127\.0\.0\.1:(\d+)/\w+/)").groups()
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def ask(path, body=None):
            with opener.open(address + path, body) as reply:
                return reply.read()

        self.assertEqual(ask(""), (ROOT / "nodes/viewer/viewer.html").read_bytes())
        self.assertTrue(json.loads(ask("outline")))
        frame = ask("frame?width=64&height=64&view=0")
        self.assertEqual((frame[:2], frame[-2:]), (b"\xff\xd8", b"\xff\xd9"))
        with self.assertRaisesRegex(urllib.error.HTTPError, "403"):
            opener.open(f"http://127.0.0.1:{port}/status")
        refusal = self.graphrun(*arguments, "out=other", f"viewer.port={port}", status=2)
        self.assertIn(f"cannot listen on port {port}", refusal)
        refusal = self.graphrun(*arguments, "out=.\\RUN\\", "viewer.port=0", status=2)
        self.assertIn("another run is writing", refusal)
        ask("save", b"")
        self.assertTrue((self.here / "run/splats.saved.ply").exists())
        ask("resume", b"")
        self.finish(process)


class Paths(Case):
    def test_every_spelling_of_a_folder_gives_the_same_model(self):
        self.graphrun("train.yaml", "data=capture", "out=plain", *EXACT)
        for folder in (self.there, self.share):
            shutil.copytree(self.here / "capture", folder / "capture")
        there, share = spelled(self.there), spelled(self.share)
        spellings = [
            (rf"{there}\capture", rf"{there}\new\run", self.there / "new/run"),
            (there.replace("\\", "/") + "/capture", "Q:/top", self.there.parent / "top"),
            (".\\CAPTURE\\", ".\\a\\..\\b\\", self.here / "b"),
            (r"capture\sparse\0", r"c\d", self.here / "c/d"),
            (rf"{share}\capture", rf"{share}\new\run", self.share / "new/run"),
        ]
        for data, out, found in spellings:
            with self.subTest(data=data, out=out):
                self.graphrun("train.yaml", f"data={data}", f"out={out}", *EXACT)
                self.assert_same_bytes(found / "splats.ply", self.here / "plain/splats.ply")
                self.assertNotIn(NAME, (found / "report.html").read_text())
        self.graphrun(rf"{there}\new\run\graph.yaml", "out=again")
        self.assert_same_bytes(self.here / "again/splats.ply", self.here / "plain/splats.ply")

    def test_paths_that_windows_spoils_get_advice(self):
        # The first is what Windows makes of "data=my capture\" out=run.
        mistakes = {
            'data=my capture" out=run': "a backslash hides the closing quote",
            rf"data=\\?\{spelled(self.here)}\capture": "give the path without",
        }
        for argument, advice in mistakes.items():
            self.assertIn(advice, self.graphrun("train.yaml", argument, status=2))
        (self.here / "mine.yaml").write_text('extends: train.yaml\nparams: {data: "C:\\temp"}')
        self.assertIn("put a path in single ones", self.graphrun("mine.yaml", status=2))

    def test_a_path_may_have_more_bytes_than_windows_allows_characters(self):
        out = "\\".join(["写真" * 20] * 3)
        self.graphrun("train.yaml", "data=capture", f"out={out}", *TINY)
        self.assertTrue((self.here / out.replace("\\", "/") / "splats.ply").exists())

    def test_a_folders_list_of_results_cannot_lead_out_of_it(self):
        arguments = ["train.yaml", "data=capture", *TINY, "out=run"]
        self.graphrun(*arguments)
        (self.here / "mine.txt").write_text("kept")
        (listing,) = (path for path in self.here.glob("run/.*") if path.is_file())
        entries = listing.read_bytes()
        listing.write_bytes(entries + entries[:2] + b"..\\mine.txt\0")
        self.graphrun(*arguments, "overwrite=true")
        self.assertEqual((self.here / "mine.txt").read_text(), "kept")

    def test_a_sweep_names_its_folders_as_windows_allows(self):
        self.graphrun("sweep", "train.yaml", "data=capture", *TINY, "seed=1", "seed=2*3", "out=all")
        names = sorted(path.parent.name for path in self.here.glob("all/*/splats.ply"))
        self.assertEqual(names, ["seed=1", "seed=2_3"])
        table = self.graphrun("compare", *(f"all\\{name}" for name in names))
        self.assertRegex(table, r"(?s)seed=1.*seed=2_3")


class Extending(Case):
    def test_a_plugin_on_one_drive_and_a_kernel_on_another(self):
        example = HOME / "share/graphrun/examples/host-node"
        compiler = ["x86_64-w64-mingw32-gcc-posix", "-shared", "-I", HOME / "include"]
        compiler += ["-D_UCRT", "-L", ZIP.parent / "ucrt"]  # as tools/windows/toolchain.cmake does
        library = ["-L", HOME / "lib", "-lgraphrun", "-o", self.there / "median-opacity.dll"]
        subprocess.run([*compiler, example / "median-opacity.c", *library], check=True)
        self.graphrun("init", "strategy", "mine")
        node = "median={use: median-opacity, logits: splats.opacity_logits, when: {every: 50%}}"
        arguments = [r".\train-mine.yaml", "data=capture", "steps=40", "deterministic=true", node]
        search = f"{spelled(self.share)};{spelled(self.there)}"
        self.assertIn("median opacity", self.graphrun(*arguments, "out=run", GRAPHRUN_PATH=search))
        # The saved graph has its own copies of both.
        (self.there / "median-opacity.dll").unlink()
        (self.here / "mine.slang").unlink()
        self.assertIn("median opacity", self.graphrun(r"run\graph.yaml", "out=again"))
        self.assert_same_bytes(self.here / "again/splats.ply", self.here / "run/splats.ply")
        # A resumed run has loaded the very copy that it would save.
        longer = [r"run\graph.yaml", "out=long", "steps=600"]
        process = self.start(*longer, "--log=step@20")
        self.wait_for(process, "step 20:")
        process.send_signal(signal.SIGINT)
        self.finish(process, 1)
        self.assertIn("resuming", self.graphrun(r"long\graph.yaml", "out=long", "resume=true"))

    def test_mistakes_in_own_code_are_named(self):
        (self.here / "broken.dll").write_text("no library")
        refusal = self.graphrun("check", "train.yaml", "a={use: broken}", status=2)
        self.assertRegex(refusal, r"cannot use '.*broken.dll': \w")
        node = "a={map: 'x + nothing', x: splats.opacity_logits}"
        refusals = [
            self.graphrun("check", "train.yaml", node, status=2, linux=linux).splitlines()[0]
            for linux in (False, True)
        ]
        self.assertIn("nothing", refusals[0])
        self.assertEqual(*refusals)


class Formats(Case):
    def test_models_convert_as_on_linux(self):
        shutil.copy(STORED / "version-1/splats.ply", self.here)
        for ending in ("compressed.ply", "splat", "spz", "sog", "glb", "gltf"):
            with self.subTest(ending):
                for name, linux in (("windows", False), ("linux", True)):
                    made = f"{name}/{NAME}.{ending}"
                    self.graphrun("convert.yaml", "model=splats.ply", f"to={made}", linux=linux)
                    back = f"to={name}-{ending}.ply"
                    self.graphrun("convert.yaml", f"model={made}", back, linux=linux)
                ours, theirs = map(numbers_in, self.here.glob(f"*-{ending}.ply"))
                self.assertEqual(len(ours), len(theirs))
                # The C libraries' logarithms may differ in the last bit.
                self.assertLess(max(abs(a - b) for a, b in zip(ours, theirs)), 1e-6)

    def test_pictures_decode_as_on_linux_and_damaged_ones_are_refused(self):
        (self.here / "read.yaml").write_text(
            "version: 1\nparams: {file: required, to: required}\nnodes:\n"
            "  read: {use: read-image, path: $file}\n"
            "  save: {use: write-array, when: final, values: read.image, path: $to}\n"
        )
        for picture in sorted((ROOT / "tests/fuzz/corpus/picture").glob("[!b]*")):
            with self.subTest(picture.name):
                whole = picture.read_bytes()
                (self.here / picture.name).write_bytes(whole)
                for name, linux in (("windows", False), ("linux", True)):
                    out = f"to={picture.name}-{name}.npy"
                    self.graphrun("read.yaml", f"file={picture.name}", out, linux=linux)
                self.assert_same_bytes(*self.here.glob(f"{picture.name}-*.npy"))
                (self.here / picture.name).write_bytes(whole[: len(whole) // 4])
                refusal = self.graphrun("read.yaml", f"file={picture.name}", "to=x.npy", status=2)
                self.assertIn(picture.name, refusal)


def give_up(*_):
    raise TimeoutError("graphrun seems to hang")


if __name__ == "__main__":
    signal.signal(signal.SIGALRM, give_up)
    unittest.main()
