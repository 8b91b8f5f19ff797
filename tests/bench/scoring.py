"""The FLIP error of any renderer's picture of a scene."""

import io

from PIL import Image

from support import bench, flip


def error(name, picture, folder=bench.SCENES):
    """`picture` is a path or a file. For a trial at another size, the reference is scaled to fit."""
    reference = io.BytesIO()
    Image.open(folder / "reference" / f"{name}.png").resize(Image.open(picture).size, Image.BOX).save(reference, "BMP")
    return float(flip.error_map(reference, picture).mean())
