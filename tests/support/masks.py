"""Ids, boxes and COCO's masks."""

import numpy as np


def ids_in(image):
    """From the decoded channels of an 8-bit id image."""
    return image[..., :3].astype(int) @ [1, 256, 65536]


def box_of(mask):
    rows, columns = np.nonzero(mask)
    return [columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1]


def decode_mask(counts, height, width):
    """COCO's compressed run-length encoding."""
    runs, value, bits = [], 0, 0
    for code in (ord(letter) - 48 for letter in counts):
        value, bits = value | (code & 31) << bits, bits + 5
        if not code & 32:
            value -= (code >> 4) << bits
            runs.append(value + (runs[-2] if len(runs) > 2 else 0))
            value = bits = 0
    return np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(width, height).T
