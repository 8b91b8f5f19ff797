"""The FLIP error of any renderer's picture of a fidelity scene."""

import io

from PIL import Image

from support import fidelity, flip


def error(name, picture):
    """`picture` is a path or a file. For a trial at another size, the reference is scaled to fit."""
    reference = io.BytesIO()
    Image.open(fidelity.REFERENCES / f"{name}.png").resize(Image.open(picture).size, Image.BOX).save(reference, "BMP")
    return float(flip.error_map(reference, picture).mean())
