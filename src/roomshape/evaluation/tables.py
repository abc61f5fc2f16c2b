"""A report's summary as tables of text, for the terminal and the HTML page alike."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from roomshape.evaluation.report import Report

VARIANT_TITLES = {
    "fitted": "Fitted walls",
    "raw": "Raw curves",
    "true_camera": "Fitted walls with the true camera (an oracle)",
    "true_camera_raw": "Raw curves with the true camera (an oracle)",
    "saved": "Saved predictions",
}
METRIC_TITLES = {
    "iou_2d": "2D IoU, %",
    "iou_3d": "3D IoU, %",
    "visible_iou_2d": "Visible 2D IoU, %",
    "visible_iou_3d": "Visible 3D IoU, %",
    "own_frame_iou_3d": "3D IoU in its own frame, %",
    "under_60": "Rooms under 60% 3D IoU, %",
    "rmse_m": "RMSE, m",
    "delta_1": "Delta 1, %",
    "pixel_error": "Pixel error, %",
    "corner_error": "Corner error, %",
    "floor_iou": "Floor IoU, %",
    "ceiling_iou": "Ceiling IoU, %",
    "own_frame_floor_iou": "Floor IoU in its own frame, %",
    "floor_iou_90": "Floor IoU, 90° canvas, %",
    "ceiling_iou_90": "Ceiling IoU, 90° canvas, %",
    "lsun_pixel_error": "LSUN pixel error, %",
    "lsun_corner_error": "LSUN corner error, %",
}
CAMERA_TITLES = {
    "tilt_error_deg": "Tilt, °",
    "pitch_error_deg": "Pitch, °",
    "roll_error_deg": "Roll, °",
    "hfov_error_deg": "Field of view, °",
    "height_error": "Height, %",
    "fixed_height_error": "Height if fixed at 1.6 m, %",
}


class Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]


def _number(metric: str, value: float) -> str:
    return (
        f"{value:.3f}"
        if metric.endswith("_m")
        else f"{value if metric.endswith('_deg') else 100 * value:.2f}"
    )


def _layout_title(name: str) -> str:
    return "best layout (oracle)" if name == "oracle" else name.replace("_vs_", " vs ")


def headline(report: Report) -> str:
    settings = report.settings
    parts = [f"{len(report.images)} images", f"{settings['format']} labels"]
    parts += [f"{settings['split']} split"] if settings["split"] else []
    parts += [f"{settings['views']} seeded views of each panorama"] if settings["views"] else []
    parts += [f"tilted by up to {settings['tilt_deg']:g}°"] if settings["tilt_deg"] else []
    return ", ".join([*parts, f"{len(report.skipped)} labels skipped"])


def sections(report: Report) -> Iterator[tuple[str, list[Table]]]:
    for variant, summary in report.summary.items():
        tables = [
            _scores(summary),
            _groups(summary),
            _columns(summary),
            _camera(summary),
            _confidence(summary),
        ]
        title = f"{VARIANT_TITLES[variant]}: {summary['failed']} failed and count as 0"
        yield title, [table for table in tables if table.rows]


def _scores(summary: dict[str, Any]) -> Table:
    def cell(metric: str, stats: dict[str, float] | None) -> str:
        if not stats:
            return "-"
        mean, low, high = (_number(metric, stats[key]) for key in ("mean", "low", "high"))
        return f"{mean} [{low}, {high}]"

    layouts, rows = summary["layouts"], []
    for metric, title in METRIC_TITLES.items():
        stats = [row.get(metric) for row in layouts.values()]
        if counts := sorted({row["count"] for row in stats if row}):
            count = str(counts[0]) if len(counts) == 1 else f"{counts[0]}-{counts[-1]}"
            rows.append([title, count, *(cell(metric, row) for row in stats)])
    return Table(["Mean [95% interval]", "images", *map(_layout_title, layouts)], rows)


def _groups(summary: dict[str, Any]) -> Table:
    names, rows = list(summary["layouts"]), []
    whole = any("iou_3d" in row for row in summary["layouts"].values())
    metrics = ("iou_2d", "iou_3d") if whole else ("floor_iou", "ceiling_iou")
    for group, layouts in summary["groups"].items():
        stats = [[layouts.get(name, {}).get(metric) for metric in metrics] for name in names]
        if count := max((one["count"] for pair in stats for one in pair if one), default=0):
            cells = [" / ".join(_number("", one["mean"]) if one else "-" for one in pair) for pair in stats]
            rows.append([group, str(count), *cells])
    title = "2D / 3D IoU, %" if whole else "Floor / ceiling IoU, %"
    return Table([title, "images", *map(_layout_title, names)], rows)


def _columns(summary: dict[str, Any]) -> Table:
    rows = [[kind, *(f"{value:.3f}" for value in row.values())] for kind, row in summary["columns"].items()]
    return Table(["Per column", "precision", "recall", "F1"], rows)


def _camera(summary: dict[str, Any]) -> Table:
    rows = []
    for metric, title in CAMERA_TITLES.items():
        if stats := summary["camera"].get(metric):
            # A failure's 180° ranks last in a median, but would swamp a mean.
            mean = "-" if metric.endswith("_deg") and summary["failed"] else _number(metric, stats["mean"])
            rows.append([title, str(stats["count"]), _number(metric, stats["median"]), mean])
    return Table(["Camera error", "images", "median", "mean"], rows)


def _confidence(summary: dict[str, Any]) -> Table:
    correlations = summary["confidence_rank_correlation"].items()
    rows = [[METRIC_TITLES[metric].removesuffix(", %"), f"{value:.3f}"] for metric, value in correlations]
    return Table(["Confidence against", "rank correlation"], rows)


def as_text(report: Report) -> str:
    """Plain columns that never wrap, so that they survive a pipe or a log."""
    blocks = [headline(report)]
    for title, tables in sections(report):
        blocks.append(f"{title}\n{'=' * len(title)}")
        for header, rows in tables:
            first, *others = (max(map(len, column)) for column in zip(header, *rows, strict=True))
            lines = ([row[0].ljust(first), *map(str.rjust, row[1:], others)] for row in (header, *rows))
            blocks.append("\n".join("   ".join(line) for line in lines))
    return "\n\n".join(blocks)
