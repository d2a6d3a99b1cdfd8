"""Warps and blends several BGRA pictures at once, by grids of source positions.

It works a row at a time, in loops without branches, so that they vectorise. That is four times as fast as resizing
each grid and remapping by it, and it touches only the pixels that are asked for.
"""

from collections.abc import Sequence

import numpy as np

from barefaced.face.arrays import Floats, Image, Integers
from barefaced.face.compiled import compiled

MOST_PICTURES = 6


def warp_and_blend(
    pictures: Sequence[Image], grids: Floats, shares: Floats, step: int, out: Image, spans: Integers | None = None
) -> Image:
    """`grids` is (pictures, 2, rows, columns): the source x and y of every `step`-th pixel of `out`.

    `spans` is, for each band between two rows of the grid, the first cell to draw and the one after the last.
    """
    if spans is None:
        spans = np.tile([0, grids.shape[3] - 1], (grids.shape[2] - 1, 1))
    # The compiled loop takes a tuple of one length, so that it is compiled once; the spare places repeat a picture.
    packed = tuple(pack(pictures[min(k, len(pictures) - 1)]) for k in range(MOST_PICTURES))
    grids = np.ascontiguousarray(grids, np.float32)
    _warp(packed, grids, shares.astype(np.float32), step, spans.astype(np.int64), pack(out))
    return out


def pack(picture: Image) -> Integers:
    """A BGRA picture as one number for each pixel, sharing its memory."""
    return picture.view(np.uint32).reshape(picture.shape[:2])


@compiled
def stretch(nodes: Floats, step: int, out: Floats) -> None:
    """Linear interpolation along one row of a grid."""
    for cell in range(len(nodes) - 1):
        value, slope = nodes[cell], (nodes[cell + 1] - nodes[cell]) / np.float32(step)
        start = np.uint64(cell * step)
        for offset in range(step):
            out[start + np.uint64(offset)] = value
            value += slope


@compiled
def _warp(pictures: tuple[Image, ...], grids: Floats, shares: Floats, step: int, spans: Integers, out: Image) -> None:
    count, width = len(shares), (grids.shape[3] - 1) * step
    edges = np.empty((count, 2, 2, width), np.float32)
    sums, fractions = np.empty((4, width), np.float32), np.empty((2, width), np.float32)
    places, corners = np.empty(width, np.uint32), np.empty((4, width), np.uint32)
    for band in range(len(spans)):
        first, last = spans[band]
        length = min(last * step, out.shape[1]) - first * step
        if length <= 0:
            continue
        for k in range(count):
            for axis in range(2):
                for edge in range(2):
                    stretch(grids[k, axis, band + edge, first : last + 1], step, edges[k, axis, edge])
        for y in range(band * step, min((band + 1) * step, len(out))):
            sums[:, :length] = 0.5
            for k in range(count):
                _locate(edges[k], np.float32(y / step - band), pictures[k].shape, places[:length], fractions)
                _gather(pictures[k].ravel(), pictures[k].shape[1], places[:length], corners)
                for channel in range(4):
                    _add(corners, fractions, 8 * channel, shares[k], sums[channel, :length])
            _pack(sums, out[y, first * step : first * step + length])


@compiled
def _locate(edges: Floats, down: np.float32, shape: tuple[int, int], places: Integers, fractions: Floats) -> None:
    zero, right, bottom = np.float32(0), np.float32(shape[1] - 1.01), np.float32(shape[0] - 1.01)
    x0, x1, y0, y1, across, along = edges[0, 0], edges[0, 1], edges[1, 0], edges[1, 1], fractions[0], fractions[1]
    for i in range(len(places)):
        x = min(max(x0[i] + down * (x1[i] - x0[i]), zero), right)
        y = min(max(y0[i] + down * (y1[i] - y0[i]), zero), bottom)
        across[i], along[i] = x - np.floor(x), y - np.floor(y)
        places[i] = np.int32(y) * np.int32(shape[1]) + np.int32(x)


@compiled
def _gather(pixels: Integers, width: int, places: Integers, corners: Integers) -> None:
    one, row, last = np.uint64(1), np.uint64(width), np.uint64(len(pixels) - width - 2)
    for i in range(len(places)):
        above = min(np.uint64(places[i]), last)  # Holds even for a position that is not a number.
        corners[0, i], corners[1, i] = pixels[above], pixels[above + one]
        corners[2, i], corners[3, i] = pixels[above + row], pixels[above + row + one]


@compiled
def channel_of(pixel: np.uint32, shift: int) -> np.float32:
    return np.float32(np.int32((pixel >> shift) & 255))


@compiled
def _add(corners: Integers, fractions: Floats, shift: int, share: np.float32, sums: Floats) -> None:
    p, q, r, s, across, along = corners[0], corners[1], corners[2], corners[3], fractions[0], fractions[1]
    for i in range(len(sums)):
        above, below = channel_of(p[i], shift), channel_of(r[i], shift)
        above += across[i] * (channel_of(q[i], shift) - above)
        below += across[i] * (channel_of(s[i], shift) - below)
        sums[i] += share * (above + along[i] * (below - above))


@compiled
def _pack(sums: Floats, out: Integers) -> None:
    b, g, r, a = sums[0], sums[1], sums[2], sums[3]
    for i in range(len(out)):
        out[i] = np.int32(b[i]) | np.int32(g[i]) << 8 | np.int32(r[i]) << 16 | np.int32(a[i]) << 24
