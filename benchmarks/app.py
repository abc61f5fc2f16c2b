"""Time the browser app and load the HTTP API: python benchmarks/app.py [--model PATH]

Run it on a quiet Linux or macOS machine with the dev extra, and chromium on PATH. The browser, the client and
the server share the machine. WebGL is off unless --webgl is given: without a GPU, the browser's software
rendering would be timed.
"""

import argparse
import io
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

from roomshape import Estimator, Room

EXAMPLE = Path(__file__).parents[1] / "examples" / "hotel-room.jpg"
FLAGS = """--disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --enable-unsafe-swiftshader"""
AT_A_TIME, PANORAMAS = 16, 6


@contextmanager
def serving(folder, model):
    command = [sys.executable, "-m", "roomshape", "app", folder, "--port", "0"]
    command += ["--model", model] if model else []
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip() or sys.exit("the app did not start"), server.pid
        finally:
            server.terminate()


def panoramas():
    """The example at 2048×1024, turned by several angles so that each has a result of its own."""
    rgb = np.array(Image.open(EXAMPLE).resize((2048, 1024)))
    for turn in range(PANORAMAS):
        content = io.BytesIO()
        Image.fromarray(np.roll(rgb, 300 * turn, axis=1)).save(content, "JPEG", quality=90)
        yield content.getvalue()


def wait_for_room(page, stem):
    """Until the picture has loaded, with its boundaries on it, beside the plan."""
    drawn = f'.workbench:has(.picture [data-loaded*="{stem}"] .boundary):has(.plan .floor)'
    page.wait_for_function("selector => document.querySelector(selector)", arg=drawn)


def time_uploads(page, link, images):
    page.goto(link)
    page.wait_for_function("window.did_handshake")
    times_s = []
    for number, content in enumerate(images):
        start = time.perf_counter()
        page.set_input_files(
            "#upload", {"name": f"up{number}.jpg", "mimeType": "image/jpeg", "buffer": content}
        )
        wait_for_room(page, f"up{number}")
        times_s.append(time.perf_counter() - start)
    median_s = statistics.median(times_s[1:])
    print(f"upload to picture: {median_s:.2f} s, the first {times_s[0]:.2f} s (limit 1.5 s)")
    return max(median_s, times_s[0]) < 1.5


def time_folder(page, link, folder, count):
    """The results arrive after the server has started, so it has read none of them yet."""
    room = Room.load(folder / "up0.json")
    for number in range(count - PANORAMAS):
        room.model_copy(update={"confidence": number / count / 10}).save(folder / f"room{number:04}.json")
    times_s = []
    for _ in range(2):
        start = time.perf_counter()
        page.goto(link, wait_until="commit")
        wait_for_room(page, "room0000")
        times_s.append(time.perf_counter() - start)
        assert page.locator(".library-count").inner_text().startswith(f"{count:,} rooms")
    print(
        f"a folder of {count:,} results opens in {times_s[0]:.2f} s, again in {times_s[1]:.2f} s (limit 2 s)"
    )
    return times_s[0] < 2


def load(link, pid, images, model, count):
    estimator, opener = Estimator(model), build_opener(ProxyHandler({}))
    expected = [estimator.predict(content, camera_height=1).enclosed.corners for content in images]
    memory_mb = []

    def is_answered(number):
        height_m, which = 1 + number / 1000, number % len(images)
        with opener.open(Request(f"{link}api/predict?camera_height={height_m}", images[which])) as answer:
            corners_m = Room.model_validate_json(answer.read()).enclosed.corners / height_m
        if number % 10 == 9:
            memory_mb.append(int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1024)
        return corners_m.shape == expected[which].shape and np.allclose(corners_m, expected[which], atol=0.01)

    start = time.perf_counter()
    with ThreadPoolExecutor(AT_A_TIME) as threads:
        correct = sum(threads.map(is_answered, range(count)))
    rate = count / (time.perf_counter() - start)
    first_mb, second_mb = (half.max() for half in np.array_split(memory_mb, 2))
    print(f"{count} requests, {AT_A_TIME} at a time: {correct} correct, {rate:.1f} a second")
    print(f"server memory: at most {first_mb:.0f} MB in the first half, {second_mb:.0f} MB in the second")
    return correct == count and second_mb < 1.1 * first_mb


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    parser.add_argument("--results", type=int, default=1000)
    parser.add_argument("--requests", type=int, default=200)
    parser.add_argument("--webgl", action="store_true")
    options = parser.parse_args()
    images = list(panoramas())
    with tempfile.TemporaryDirectory() as folder, serving(folder, options.model) as (link, pid):
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS.split())
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            if not options.webgl:
                page.add_init_script("HTMLCanvasElement.prototype.getContext = () => null")
            met = [time_uploads(page, link, images), time_folder(page, link, Path(folder), options.results)]
            browser.close()
        met.append(load(link, pid, images, options.model, options.requests))
    sys.exit(0 if all(met) else "a limit was missed")


if __name__ == "__main__":
    main()
