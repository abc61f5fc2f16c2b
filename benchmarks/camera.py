"""How well and how fast the camera is found: python benchmarks/camera.py DATASET [--subset study] [--large]

The truth is the tilt that was applied, so a data set's own small tilt counts as error. `tilt_repeat` is free
of that: it compares the answers for a panorama before and after tilting.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

from roomshape.capture import open_capture, read_image
from roomshape.datasets import open_dataset
from roomshape.errors import RoomshapeError
from roomshape.evaluation.views import cut_view, random_for, tilt_panorama

# In a process of its own, so that the peak memory is that of this one image.
LARGE_RUN = """
import re, sys, time
from pathlib import Path
from roomshape import Estimator
estimator = Estimator(sys.argv[2] or None)
start = time.perf_counter()
estimator.predict(sys.argv[1])
seconds = time.perf_counter() - start
peak_kb = int(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1])
print(f"{seconds:.2f} s, {peak_kb / 1024:.0f} MB")
"""


def angle_deg(first, second):
    return float(np.degrees(np.arccos(min(first @ second, 1))))


def measure(dataset, capture):
    figures, failures = defaultdict(list), []

    def solve(name, kind, rgb, projection):
        start = time.process_time()
        try:
            view = capture(rgb).view
        except RoomshapeError as error:
            failures.append(f"{name} ({kind}): {error}")
            return None
        figures[f"{kind}_cpu_ms"].append(1000 * (time.process_time() - start))
        if view.projection != projection:
            failures.append(f"{name} ({kind}): taken for {view.projection}")
        return view

    for name, label in ((example.name, example.room) for example in dataset):
        rgb = read_image(label.image.path, 1024)
        level = solve(name, "panorama", rgb, "equirectangular")
        tilted_rgb, truth = tilt_panorama(rgb, label, random_for(name))
        tilted = solve(name, "panorama", tilted_rgb, "equirectangular")
        if level and tilted:
            own_up, up, turn = (
                level.plan_from_camera[2],
                tilted.plan_from_camera[2],
                truth.view.plan_from_camera,
            )
            figures["level_tilt_deg"].append(angle_deg(own_up, label.view.plan_from_camera[2]))
            figures["tilt_error_deg"].append(angle_deg(up, turn[2]))
            figures["tilt_repeat_deg"].append(angle_deg(up, own_up @ label.view.plan_from_camera.T @ turn))
        photo_rgb, truth = cut_view(rgb, label, random_for(name))
        if photo := solve(name, "photo", photo_rgb, "perspective"):
            for angle in "pitch_deg", "roll_deg", "hfov_deg":
                figures[f"photo_error_{angle}"].append(
                    abs(getattr(photo, angle) - getattr(truth.view, angle))
                )
    for name, values in figures.items():
        median, worst_tenth = np.percentile(values, [50, 90])
        print(f"{name:24} median {median:6.2f}   mean {np.mean(values):6.2f}   90% {worst_tenth:6.2f}")
    print(f"refused or mistaken, of 3 × {len(dataset)} images:", json.dumps(failures, indent=1))


def measure_large(path, model):
    """File to Room for a 120-megapixel JPEG. Grain keeps the file as large as a camera's. Linux only."""
    grain = np.random.default_rng(0).integers(0, 12, (7744, 15488, 1), np.uint8)
    rgb = np.array(Image.fromarray(read_image(path)).resize((15488, 7744), Image.Resampling.BILINEAR))
    image = Image.fromarray(np.minimum(rgb, 244, out=rgb) + grain)
    with tempfile.TemporaryDirectory() as folder:
        for kind in "baseline", "progressive":
            large = Path(folder) / f"{kind}.jpg"
            image.save(large, quality=90, progressive=kind == "progressive")
            print(f"120 megapixels, {kind}, {large.stat().st_size >> 20} MB file: ", end="", flush=True)
            subprocess.run([sys.executable, "-c", LARGE_RUN, large, model or ""], check=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path, help="labelled panoramas")
    parser.add_argument("--subset")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--model")
    parser.add_argument("--lines-only", action="store_true", help="without the network's prior")
    parser.add_argument("--large", action="store_true", help="time a 120-megapixel JPEG instead")
    options = parser.parse_args()
    dataset = open_dataset(options.dataset, subset=options.subset)[: options.limit]
    if options.large:
        measure_large(dataset[0].room.image.path, options.model)
    elif options.lines_only:
        measure(dataset, open_capture)
    else:
        from roomshape import Estimator

        measure(dataset, Estimator(options.model).capture)


if __name__ == "__main__":
    main()
