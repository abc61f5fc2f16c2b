import ipaddress
import os
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE

import numpy as np
import psutil
from label_evidence import blank_canvas, label_outputs, write_model
from PIL import Image

IMAGES = 16


def test_ray_gives_identical_files_on_loopback_though_a_worker_is_killed(room, tmp_path):
    model = tmp_path / "model.onnx"
    write_model(model, label_outputs(room, blank_canvas(room.view)))
    (tmp_path / "in").mkdir()
    for i in range(IMAGES):
        noise = np.random.default_rng(i).integers(0, 256, (16, 32, 3), np.uint8)
        Image.fromarray(noise).resize((256, 128)).save(tmp_path / f"in/{i:02}.png")
    command = [sys.executable, "-m", "roomshape", "predict", "in", "--model", model, "--export", "svg,csv"]
    command += ["--projection", "equirectangular"]
    subprocess.run([*command, "-o", "plain"], cwd=tmp_path, check=True, capture_output=True)

    environment = {**os.environ, "RAY_OVERRIDE_RESOURCES": '{"CPU": 1}'}
    command += ["-o", "ray", "--ray", "local"]
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment, stdout=PIPE, stderr=PIPE, text=True
    ) as driver:
        assert driver.stdout.readline()
        cluster = psutil.Process(driver.pid).children(recursive=True)
        titles = {process: " ".join(process.cmdline()) for process in cluster}
        sockets = [socket for process in cluster for socket in process.net_connections()]
        next(process for process in cluster if "MapWorker" in titles[process]).kill()
        assert len(list(tmp_path.glob("ray/*.json"))) < IMAGES
        _, messages = driver.communicate(timeout=300)

    assert driver.returncode == 0, messages
    plain, ray = ({p.name: p.read_bytes() for p in Path(tmp_path, out).iterdir()} for out in ("plain", "ray"))
    assert ray == plain and len({ray[f"{i:02}.json"] for i in range(IMAGES)}) == IMAGES
    addresses = {ipaddress.ip_address(socket.laddr.ip.removeprefix("::ffff:")) for socket in sockets}
    assert addresses and all(address.is_loopback for address in addresses)
    assert not any("dashboard.py" in title for title in titles.values())  # It probes cloud addresses.
