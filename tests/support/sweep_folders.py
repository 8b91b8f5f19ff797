"""Small sweeps for `glisk sweep`, and what their folders hold."""

import csv

EXPOSURE = "/shading_environment/exposure"
SKY = "/shading_environment/global/map"


def grey_sky(**sweep):
    """A sweep over an empty scene, whose pixels show 0.125 times 2 to the exposure."""
    return {"base": {"shading_environment": {"global": {"color": [0.125] * 3}, "tonemap": "none",
                                             "probes": {"enabled": False}, "ssr": {"enabled": False}},
                     "output": {"width": 16, "height": 12, "samples": 1}}, **sweep}


def rows_in(folder):
    with (folder / "results.csv").open(newline="", encoding="utf-8") as table:
        return list(csv.DictReader(table, strict=True))


def pictures_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.suffix in (".png", ".exr")}
