"""Time every feature through Python, the command and HTTP: python benchmarks/speed.py [--batch] [--json FILE]

Run it on a quiet Linux or macOS machine. Times are medians of wall-clock time. Two references from the same
run make machines comparable: a matrix product, and the forward pass of the `bi-layout` preset. Parts whose
extra is not installed are left out, with a note.
"""

import argparse
import http.client
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

from PIL import Image

from roomshape import Estimator, RoomshapeError
from roomshape.capture import read_image
from roomshape.evaluation.views import reshoot
from roomshape.export import FORMATS, render
from roomshape.geometry.camera import View

EXAMPLE = Path(__file__).parents[1] / "examples" / "hotel-room.jpg"
PARTS = ("reference", "python", "command", "http")
COMMAND = [sys.executable, "-m", "roomshape"]
EXPORTS = [
    name for name in FORMATS if name != "visible-mask" and (name != "ifc" or find_spec("ifcopenshell"))
]
READ_THE_IMAGE = ("overlay", "glb", "mask")
# A child's peak memory starts from its parent's, so a small process stands between.
LAUNCHER = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
with subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE) as child:
    done_s = [time.perf_counter() - start for line in child.stdout if not line.startswith(b" ")]
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(json.dumps({"s": time.perf_counter() - start, "done_s": done_s, "mb": peak / 1e6}))
sys.exit(child.returncode)
"""


def export_limit_s(name):
    return 1.0 if name in ("glb", "ifc") else 0.3


class Benchmark:
    def __init__(self, arguments, folder):
        self.repeats, self.folder = arguments.repeats, folder
        self.model = ["--model", arguments.model] if arguments.model else []
        self.estimator = Estimator(arguments.model, device="cpu")
        self.rows, self.forward_s = [], None
        self.outs = (folder / f"out{n}" for n in count())

        self.panorama, self.photo, self.large = (folder / f"{n}.jpg" for n in ("panorama", "photo", "large"))
        source = Image.fromarray(read_image(arguments.panorama))
        source.resize((2048, 1024), Image.Resampling.LANCZOS).save(self.panorama, quality=92)
        source.resize((15520, 7760), Image.Resampling.BILINEAR).save(self.large, quality=92)
        self.room = self.estimator.predict(self.panorama)
        self.cut_photo()

    def cut_photo(self):
        """As many pixels as the panorama, and no tags, so that the camera has to be found."""
        rgb, view = read_image(self.panorama), View(1672, 1254, "perspective", 85, -8, 2)
        for yaw_deg in range(180, 540, 45):
            Image.fromarray(reshoot(rgb, self.room, view, yaw_deg)[0]).save(self.photo, quality=92)
            with suppress(RoomshapeError):  # A view may show no floor or ceiling to measure.
                self.estimator.predict(self.photo)
                return
        sys.exit("no photo cut from this panorama can be measured; choose another with --panorama")

    def add(self, name, value, unit="s", limit=None):
        self.rows.append({"name": name, "value": round(value, 4), "unit": unit, "limit": limit})
        verdict = "" if limit is None else f"limit {limit:g}" + ("  OVER" if value > limit else "")
        print(f"{name:<66}{value:>9.{0 if unit in ('MB', 'GFLOP/s') else 3}f} {unit:<9}{verdict}", flush=True)
        return value

    def timed(self, work, repeats=None, warm=True):
        if warm:
            work()
        times_s = []
        for _ in range(repeats or self.repeats):
            start = time.perf_counter()
            work()
            times_s.append(time.perf_counter() - start)
        return statistics.median(times_s)

    def launched(self, *arguments, repeats=1, out=None):
        """The run of median length, each in a new process and into a new folder."""
        runs = []
        for _ in range(repeats):
            command = [sys.executable, "-c", LAUNCHER, *COMMAND, *arguments, "-o", out or next(self.outs)]
            ended = subprocess.run(command, capture_output=True, text=True)
            if ended.returncode:
                sys.exit(ended.stderr)
            runs.append(json.loads(ended.stdout))
        return sorted(runs, key=lambda run: run["s"])[repeats // 2]

    def predicted(self, *arguments, **options):
        return self.launched("predict", *self.model, "--device", "cpu", *arguments, **options)

    def reference(self):
        if not find_spec("torch"):
            return print("reference: left out; it needs roomshape[train]", file=sys.stderr)
        import torch

        from roomshape.network.presets import build

        left, right = torch.rand(2, 2048, 2048)
        product_s = self.add("reference: 2048×2048 float32 matrix product", self.timed(lambda: left @ right))
        self.add("reference: the same, as a rate", 2 * 2048**3 / product_s / 1e9, "GFLOP/s")
        network = build("bi-layout", {}).network.eval()
        image = torch.rand(1, 3, 512, 1024)
        window_rad = torch.tensor([[-1, 1, 0.5, -0.5]]) * torch.pi
        with torch.inference_mode():
            forward_s = self.timed(lambda: network(image, window_rad))
        self.forward_s = self.add("reference: bi-layout forward pass, eager float32", forward_s)

    def python(self):
        predict, many = self.estimator.predict, 3 * self.repeats
        panorama_s = self.timed(lambda: predict(self.panorama), many)
        self.add("python: 2048×1024 JPEG to Room, warm", panorama_s, limit=0.35)
        if self.forward_s:
            self.add(
                "python: as a share of the bi-layout forward pass", panorama_s / self.forward_s, "×", 0.3
            )
        capture = self.estimator.capture(self.panorama)
        self.add(
            "python:   decoding and levelling", self.timed(lambda: self.estimator.capture(self.panorama))
        )
        self.add("python:   canvas and network", self.timed(lambda: self.estimator.evidence(capture)))
        evidence = self.estimator.evidence(capture)
        self.add("python:   fitting", self.timed(lambda: self.estimator.measure(capture, evidence=evidence)))
        photo_s = self.add("python: photo to Room, warm", self.timed(lambda: predict(self.photo), many))
        self.add("python: photo as a share of panorama", photo_s / panorama_s, "×", 1)
        self.add("python: 120-megapixel JPEG to Room", self.timed(lambda: predict(self.large), 2), limit=2)
        for name in EXPORTS:
            export_s = self.timed(lambda name=name: render(self.room, name))
            self.add(f"python: export {name}", export_s, limit=export_limit_s(name))
        large = predict(self.large)
        for name in READ_THE_IMAGE:
            export_s = self.timed(lambda name=name: render(large, name), 1, warm=False)
            self.add(f"python: export {name}, 120 megapixels", export_s)

    def command(self):
        self.predicted(self.panorama)  # Fills the file cache, and writes the bytecode.
        cold = self.predicted(self.panorama, repeats=self.repeats)
        self.add("command: cold start to first result, default exports", cold["done_s"][0], limit=1.5)
        self.add("command:   to its exit", cold["s"])
        self.add("command:   peak memory", cold["mb"], "MB", 500)
        bare = self.predicted(self.panorama, "--export", "json", repeats=self.repeats)
        self.add("command: cold start to first result, JSON alone", bare["done_s"][0])
        self.add(
            "command: cold start to first result, photo", self.predicted(self.photo)["done_s"][0], limit=1.5
        )
        large = self.predicted(self.large)
        self.add("command: 120-megapixel JPEG, default exports", large["done_s"][0], limit=2)
        self.add("command:   peak memory", large["mb"], "MB", 1000)

        self.room.save(result := self.folder / "result.json")
        repeats = min(3, self.repeats)
        start_s = self.launched("export", result, "--export", "json", repeats=repeats)["done_s"][0]
        self.add("command: export json, cold", start_s)
        for name in EXPORTS[1:]:
            export_s = self.launched("export", result, "--export", name, repeats=repeats)["done_s"][0]
            self.add(
                f"command: export {name} adds, imports included",
                export_s - start_s,
                limit=export_limit_s(name),
            )
        self.run_folder(4 * self.repeats)

    def run_folder(self, size):
        images, out = self.folder / f"folder{size}", next(self.outs)
        images.mkdir(exist_ok=True)
        for path in (images / f"{i:05}.jpg" for i in range(size)):
            if not path.exists():
                path.hardlink_to(self.panorama)
        options = (images, "--export", "json,overlay,svg,csv")
        run = self.predicted(*options, out=out)
        # The first few images are under way together, so the rate is taken after them.
        done_s = run["done_s"][size // 4 :]
        each_s = self.add(
            f"command: folder of {size}, per image", (done_s[-1] - done_s[0]) / (len(done_s) - 1)
        )
        self.add("command:   peak memory", run["mb"], "MB")
        self.add("command:   a rerun with nothing to do", self.predicted(*options, out=out)["s"])
        return each_s, run["mb"]

    def batch(self, size):
        (few_s, few_mb), (many_s, many_mb) = self.run_folder(size), self.run_folder(10 * size)
        self.add(f"command: time per image, {10 * size} images against {size}", many_s / few_s, "×", 1.1)
        self.add(f"command: peak memory, {10 * size} images against {size}", many_mb / few_mb, "×", 1.1)

    def http(self):
        if not find_spec("uvicorn"):
            return print("http: left out; it needs roomshape[app]", file=sys.stderr)
        (rooms := self.folder / "served").mkdir()
        command = [*COMMAND, "app", rooms, "--port", "0", "--no-browser", "--device", "cpu", *self.model]
        environment = {name: value for name, value in os.environ.items() if name != "ROOMSHAPE_TOKEN"}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
            try:
                if not (link := server.stdout.readline().strip()):
                    sys.exit("the app did not start")
                self.requests(http.client.HTTPConnection(urlsplit(link).netloc, timeout=120))
            finally:
                server.terminate()

    def requests(self, connection):
        def posting(image, name="json"):
            body = image.read_bytes()

            def post():
                connection.request("POST", f"/api/predict?format={name}", body)
                response = connection.getresponse()
                if (content := response.read()) and response.status != 200:
                    sys.exit(f"HTTP {response.status}: {content.decode()}")

            return post

        json_s = self.add("http: 2048×1024 JPEG to result", self.timed(posting(self.panorama)))
        self.add("http: photo to result", self.timed(posting(self.photo)))
        self.add(
            "http: 120-megapixel JPEG to result", self.timed(posting(self.large), 1, warm=False), limit=2
        )
        for name in EXPORTS[1:]:
            export_s = self.timed(posting(self.panorama, name), min(3, self.repeats))
            self.add(f"http: export {name} adds", export_s - json_s, limit=export_limit_s(name))


def machine():
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    name = next(
        (line.split(": ")[1] for line in lines if line.startswith("model name")), platform.processor()
    )
    return f"{name}, {os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}"


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--only", nargs="*", choices=PARTS, default=PARTS, help="the parts to run")
    parser.add_argument(
        "--batch",
        nargs="?",
        const=200,
        type=int,
        metavar="N",
        help="also N images (200) against ten times as many",
    )
    parser.add_argument("--panorama", type=Path, default=EXAMPLE)
    parser.add_argument("--model", help="an ONNX file, instead of the shipped model")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--json", type=Path, metavar="FILE", help="also save the figures")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        benchmark = Benchmark(arguments, Path(folder))
        print(f"{machine()}; model {benchmark.estimator.model_id}")
        for part in PARTS:
            if part in arguments.only:
                getattr(benchmark, part)()
        if arguments.batch:
            benchmark.batch(arguments.batch)
    if limited := [row for row in benchmark.rows if row["limit"]]:
        worst = max(limited, key=lambda row: row["value"] / row["limit"])
        print(f"Worst line: {worst['name']}, at {worst['value'] / worst['limit']:.0%} of its limit")
    if arguments.json:
        figures = {"machine": machine(), "model": benchmark.estimator.model_id, "rows": benchmark.rows}
        arguments.json.write_text(json.dumps(figures, indent=1) + "\n")


if __name__ == "__main__":
    main()
