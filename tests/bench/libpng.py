"""libpng at its default settings, as the yardstick for encoding."""

import ctypes
import time

import numpy as np
from PIL import Image

PNG_FORMATS = {"L": 0, "RGB": 2, "RGBA": 3, "I": 4}


class PngImage(ctypes.Structure):
    """libpng's png_image."""
    _fields_ = [("opaque", ctypes.c_void_p),
                *((name, ctypes.c_uint32) for name in "version width height format flags colors problem".split()),
                ("message", ctypes.c_char * 64)]


def write(source):
    """The processor seconds and the bytes of writing a picture into memory, with its own channels and depth."""
    image = Image.open(source)
    image = image if image.mode in PNG_FORMATS else image.convert("RGB")
    pixels = np.asarray(image).astype(np.uint16 if image.mode == "I" else np.uint8).tobytes()
    header = PngImage(version=1, width=image.width, height=image.height, format=PNG_FORMATS[image.mode])
    file = ctypes.create_string_buffer(2 * len(pixels) + 4096)
    size = ctypes.c_size_t(len(file))
    to_memory = ctypes.CDLL("libpng16.so.16").png_image_write_to_memory
    start = time.process_time()
    written = to_memory(ctypes.byref(header), file, ctypes.byref(size), 0, pixels, 0, None)
    assert written, header.message
    return time.process_time() - start, size.value
