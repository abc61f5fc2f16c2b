"""How high real scores can go: python benchmarks/label_limits.py FURNISHED_FOLDER [--model PATH]

A HorizonNet label gives each corner twice, on the floor and on the ceiling. `evaluate` takes the room from
the floor corners, as the field does. The room that the ceiling corners make shows the label's noise and its
image's tilt.
The views are those of `evaluate --views 2`.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from roomshape import Estimator
from roomshape.capture import read_image
from roomshape.datasets import horizonnet
from roomshape.datasets.labels import panorama_label
from roomshape.datasets.text import read_pairs
from roomshape.errors import RoomshapeError
from roomshape.evaluation.frames import prism_of
from roomshape.evaluation.panorama_metrics import panorama_metrics
from roomshape.evaluation.photo_metrics import photo_metrics
from roomshape.evaluation.views import cut_view, random_for
from roomshape.geometry.prisms import ceiling_ratio, on_plane

COMPARED = [
    ("ceiling corners", "label"),
    ("panorama's prediction", "label"),
    ("photo's prediction", "label"),
    ("photo's prediction", "ceiling corners"),
]


def rooms_of(estimator, label_path, image):
    """Three rooms for one panorama, all in the label's frame."""
    label = horizonnet.read_label(label_path, image)
    ceiling_rays, floor_rays = horizonnet.corner_rays(read_pairs(label_path), image)
    ratio = ceiling_ratio(floor_rays, ceiling_rays)
    predicted = prism_of(estimator.predict(image), "enclosed", label.view)
    return {
        "label": label,
        "ceiling corners": panorama_label({"enclosed": on_plane(ceiling_rays, ratio)}, ratio, image),
        "panorama's prediction": panorama_label({"enclosed": predicted.corners}, predicted.ratio, image),
    }


def scores_of(estimator, label_path, image):
    """Yields (what is scored, against what, the measure) and its value."""
    rooms, rgb = rooms_of(estimator, label_path, image), read_image(image)
    for guess, truth in COMPARED[:2]:
        metrics = panorama_metrics(rooms[guess], "enclosed", rooms[truth], "enclosed")
        yield (guess, truth, "iou_3d"), metrics["iou_3d"]
    for index in range(2):
        cuts = {name: cut_view(rgb, room, random_for(image.stem, index)) for name, room in rooms.items()}
        shots = {name: shot for name, (_, shot) in cuts.items()}
        try:
            shots["photo's prediction"] = estimator.predict(cuts["label"][0])
        except RoomshapeError:
            shots["photo's prediction"] = None
        for guess, truth in COMPARED:
            metrics = photo_metrics(shots[guess], "enclosed", shots[truth], "enclosed")
            for measure in metrics.keys() & {"floor_iou", "ceiling_iou"}:
                yield (guess, truth, measure), metrics[measure]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("furnished", type=Path, help="the folder that holds img/ and label_cor/")
    parser.add_argument("--model")
    options = parser.parse_args()
    estimator, scores = Estimator(options.model), defaultdict(list)
    for image in sorted((options.furnished / "img").iterdir()):
        for key, value in scores_of(estimator, options.furnished / "label_cor" / f"{image.stem}.txt", image):
            scores[key].append(value)
    for (guess, truth, measure), values in sorted(scores.items()):
        print(f"{guess:22} against {truth:16} {measure:12} {np.mean(values):.1%} of {len(values)}")


if __name__ == "__main__":
    main()
