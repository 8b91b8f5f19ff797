"""Image files in and out, through decoders that share no code with glisk: tinyexr and PyPNG."""

import ctypes

import numpy as np
import png

_tinyexr = ctypes.CDLL("libtinyexr.so.1d")
_libc = ctypes.CDLL(None)


def decode_exr(data):
    """Rows of RGBA, top first. Alpha is 1 when the file has none."""
    pixels, error = ctypes.POINTER(ctypes.c_float)(), ctypes.c_char_p()
    width, height = ctypes.c_int(), ctypes.c_int()
    status = _tinyexr.LoadEXRFromMemory(ctypes.byref(pixels), ctypes.byref(width), ctypes.byref(height), data,
                                        ctypes.c_size_t(len(data)), ctypes.byref(error))
    assert status == 0, error.value
    image = np.ctypeslib.as_array(pixels, (height.value, width.value, 4)).astype(float)
    _libc.free(pixels)
    return image


def decode_png(data):
    """Rows of the file's own channels, top first, as uint8 or uint16."""
    width, height, rows, info = png.Reader(bytes=data).read()
    return np.array(list(rows), {8: np.uint8, 16: np.uint16}[info["bitdepth"]]).reshape(height, width, -1)


def decode(data):
    return decode_png(data) if data.startswith(b"\x89PNG") else decode_exr(data)


def encode_hdr(rgb):
    """An uncompressed Radiance file. Powers of two and their simple fractions are stored exactly."""
    rgb = np.asarray(rgb, float)
    brightest = rgb.max(-1, keepdims=True)
    exponent = np.frexp(brightest)[1]
    rgbe = np.concatenate([rgb * 256 / 2.0 ** exponent, exponent + 128], -1) * (brightest > 0)
    header = f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {rgb.shape[0]} +X {rgb.shape[1]}\n"
    return header.encode() + rgbe.astype(np.uint8).tobytes()


def srgb_encode(linear):
    linear = np.clip(linear, 0, 1)
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def srgb_decode(encoded):
    encoded = np.asarray(encoded, float)
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


def grow(mask, pixels=1):
    for _ in range(pixels):
        mask = np.lib.stride_tricks.sliding_window_view(np.pad(mask, 1, "edge"), (3, 3)).any((2, 3))
    return mask


def core(mask, pixels=1):
    """The mask without its outline. It must not be empty, or what is asserted of it would say nothing."""
    inside = ~grow(~mask, pixels)
    assert inside.any(), "the region is too small to test"
    return inside


def assert_region(seen, expected, slack=1):
    """Two masks differ only within `slack` pixels of the expected outline."""
    missing, stray = core(expected, slack) & ~seen, seen & ~grow(expected, slack)
    assert not missing.any() and not stray.any(), f"of {expected.sum()}: {missing.sum()} missing, {stray.sum()} stray"


def assert_close(seen, expected, rel=0.0, tolerance=0.0):
    """Every value is within `tolerance` plus `rel` times the expected one, which is broadcast."""
    assert np.size(seen) > 0
    np.testing.assert_allclose(seen, np.broadcast_to(expected, np.shape(seen)), rel, tolerance, equal_nan=False)


def assert_alike(seen, expected, tolerance, slack=1):
    """Two pictures agree within `tolerance`, but for outlines that lie up to `slack` pixels apart."""
    for one, other in ((seen, expected), (expected, seen)):
        padded = np.pad(other, [(slack, slack), (slack, slack), (0, 0)], "edge")
        near = np.lib.stride_tricks.sliding_window_view(padded, (2 * slack + 1,) * 2, (0, 1))
        excess = np.maximum(one - near.max((3, 4)), near.min((3, 4)) - one).max(-1)
        assert excess.max() <= tolerance, f"{(excess > tolerance).sum()} pixels differ, by up to {excess.max():.3f}"
