"""`roomshape predict`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from roomshape.cli import outputs
from roomshape.cli.common import DeviceOption, ModelOption, load_estimator, onnx_model, with_progress
from roomshape.errors import RoomshapeError


class ProjectionChoice(StrEnum):
    equirectangular = "equirectangular"
    perspective = "perspective"


def predict(
    inputs: Annotated[
        list[Path], typer.Argument(metavar="IMAGE_OR_FOLDER", readable=False, help="Panoramas and photos.")
    ],
    out: outputs.OutOption,
    export: outputs.ExportOption = None,
    layout: outputs.LayoutOption = None,
    camera_height: outputs.CameraHeightOption = None,
    ceiling_height: outputs.CeilingHeightOption = None,
    same_tripod: outputs.SameTripodOption = False,
    units: outputs.UnitsOption = outputs.UnitsChoice.metric,
    fov: Annotated[
        float | None,
        typer.Option(metavar="DEG", help="The field of view across the width of a photo or a sweep."),
    ] = None,
    projection: Annotated[
        ProjectionChoice | None,
        typer.Option(case_sensitive=False, help="A panorama or a photo. Default: found from the image."),
    ] = None,
    model: ModelOption = None,
    device: DeviceOption = "auto",
    overwrite: outputs.OverwriteOption = False,
    ray: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Run on this Ray cluster; `local` starts one on this machine."),
    ] = None,
) -> None:
    """Measure the room in each image, and write its result, an overlay and a plan."""
    from roomshape.batch import Batch, Settings, find_images, on_this_machine
    from roomshape.capture import check_options

    outputs.check_out(out)
    outputs.check_one_scale({"--camera-height": camera_height, "--ceiling-height": ceiling_height})
    try:
        check_options(projection and projection.value, fov)
    except RoomshapeError as error:
        raise typer.BadParameter(str(error), param_hint="--fov") from error
    settings = Settings(
        formats=outputs.formats_from(export) if export else Settings.formats,
        layout=layout and layout.lower(),
        units=units.value,
        camera_height_m=outputs.length_from(camera_height, units.value, "--camera-height"),
        ceiling_height_m=outputs.length_from(ceiling_height, units.value, "--ceiling-height"),
        fov_deg=fov,
        projection=projection.value if projection else None,
        same_tripod=same_tripod,
        overwrite=overwrite,
    )
    found = find_images(inputs)
    batch = Batch(found, out, settings, with_progress)
    model_path = onnx_model(model)
    estimator = load_estimator(model_path, "cpu" if ray else device)
    if settings.layout not in (None, "chosen", *(layouts := estimator.info.layout_types)):
        raise typer.BadParameter(f"choose from {', '.join(layouts)}", param_hint="--layout")
    if not ray or not found.items:
        return outputs.report(found, batch.predict(on_this_machine(estimator)), settings)
    from roomshape.batch.cluster import on_ray

    with on_ray(ray, model_path, estimator.model_id, device) as workers:
        outputs.report(found, batch.predict(workers), settings)
