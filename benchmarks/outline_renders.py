"""Furnish and render a data set's own outlines: shapes that the generator did not choose.

python benchmarks/outline_renders.py MATTERPORT_LABELS OUT --assets FOLDER
roomshape evaluate OUT
"""

import argparse
import os
from pathlib import Path

from roomshape.datasets import open_dataset
from roomshape.geometry.polygons import holds_camera
from roomshape.synthesis.folders import Shoot, in_parallel
from roomshape.synthesis.homes import Home
from roomshape.synthesis.plan import plan_around


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--assets", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take every nth test label")
    args = parser.parse_args()
    homes = []
    for example in list(open_dataset(args.labels, "test").outlines)[:: args.every]:
        room, name = example.room, f"outline-{example.name}"
        if holds_camera(room.layout().corners):
            plan = plan_around(name, room.layout().corners, room.ceiling_height_m, room.camera.height_m)
            homes.append(Home(name, args.assets, plan))
    print(sum(1 for _ in in_parallel(Shoot(args.out), homes, os.cpu_count())), "rooms rendered")


if __name__ == "__main__":
    main()
