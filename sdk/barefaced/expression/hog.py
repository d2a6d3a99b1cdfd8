"""Histograms of oriented gradients, in the paper's geometry (section 3.2.2)."""

import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.compiled import compiled

SIZE, CELL, BINS = 112, 8, 9
BLOCKS = SIZE // CELL - 1
LENGTH = BLOCKS * BLOCKS * 4 * BINS


def hog(grey: Image) -> Floats:
    """(13, 13, 2, 2, 9) for a 112-pixel square: rows and columns of blocks, their cells, and unsigned directions.

    Each block is normalised by L2-Hys. The values are those of scikit-image's `hog`.
    """
    turns = np.pi * np.arange(1, BINS) / BINS
    return _blocks(_cells(grey.astype(np.float32), np.cos(turns).astype("f4"), np.sin(turns).astype("f4")))


@compiled
def _cells(grey: Floats, cosines: Floats, sines: Floats) -> Floats:
    cells = np.zeros((SIZE // CELL, SIZE // CELL, BINS), np.float32)
    dx, dy, bins = np.zeros(SIZE, np.float32), np.zeros(SIZE, np.float32), np.zeros(SIZE, np.int32)
    for y in range(SIZE):
        above, below = (y - 1, y + 1) if 0 < y < SIZE - 1 else (y, y)
        dx[0] = dx[-1] = 0
        for x in range(1, SIZE - 1):
            dx[x] = grey[y, x + 1] - grey[y, x - 1]
        for x in range(SIZE):
            rise = grey[below, x] - grey[above, x]
            dx[x] = -dx[x] if rise < 0 else abs(dx[x]) if rise == 0 else dx[x]
            dy[x], bins[x] = abs(rise), 0
        # A gradient's bin is the number of borders that it has turned past, which needs no arctangent.
        for border in range(BINS - 1):
            cosine, sine = cosines[border], sines[border]
            for x in range(SIZE):
                bins[x] += dy[x] * cosine > dx[x] * sine
        for x in range(SIZE):
            cells[y // CELL, x // CELL, bins[x]] += np.sqrt(dx[x] * dx[x] + dy[x] * dy[x])
    return cells


@compiled
def _blocks(cells: Floats) -> Floats:
    blocks = np.empty((BLOCKS, BLOCKS, 4 * BINS), np.float32)
    for row in range(BLOCKS):
        for column in range(BLOCKS):
            block = blocks[row, column]
            for cell in range(4):
                for direction in range(BINS):
                    block[cell * BINS + direction] = cells[row + cell // 2, column + cell % 2, direction]
            for limit in (np.float32(0.2), np.float32(1)):
                total = np.float32(1e-10)
                for i in range(len(block)):
                    total += block[i] * block[i]
                scale = np.float32(1) / np.sqrt(total)
                for i in range(len(block)):
                    block[i] = min(block[i] * scale, limit)
    return blocks.reshape(BLOCKS, BLOCKS, 2, 2, BINS)
