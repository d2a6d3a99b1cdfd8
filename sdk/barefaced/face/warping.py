"""Warps and blends several BGRA pictures at once, by grids of source positions.

It works a row at a time, in whole numbers and in loops without branches, so that they vectorise. That is several times
as fast as resizing each grid and remapping by it, and it touches only the pixels that are asked for.
"""

from collections.abc import Sequence

import numpy as np
from numpy import uint32

from barefaced.face.arrays import Floats, Image, Integers
from barefaced.face.compiled import compiled, compiled_unlocked

MOST_PICTURES = 4
_EVEN, _ODD, _HALVES = uint32(0x00FF00FF), uint32(0xFF00FF00), uint32(0x00800080)


def warp_and_blend(
    pictures: Sequence[Image], grids: Floats, shares: Floats, step: int, out: Image, spans: Integers | None = None
) -> Image:
    """`grids` is (pictures, 2, rows, columns): the source x and y of every `step`-th pixel of `out`.

    `spans` is, for each band between two rows of the grid, the first cell to draw and the one after the last.
    """
    if spans is None:
        spans = np.array([(0, grids.shape[3] - 1)]).repeat(grids.shape[2] - 1, 0)
    # The compiled loop takes a tuple of one length, so that it is compiled once; the spare places repeat a picture.
    packed = [pack(picture) for picture in pictures]
    packed += packed[-1:] * (MOST_PICTURES - len(packed))
    _warp(tuple(packed), np.ascontiguousarray(grids, np.float32), shares, step, spans, pack(out))
    return out


def pack(picture: Image) -> Integers:
    """A BGRA picture as one number for each pixel, sharing its memory."""
    return picture.view(uint32).reshape(picture.shape[:2])


@compiled
def stretch(nodes: Floats, step: int, out: Floats) -> None:
    """Linear interpolation along one row of a grid."""
    if step == 2:  # The small maps' step, at which the loop below would be all overhead.
        for cell in range(len(nodes) - 1):
            out[2 * cell], out[2 * cell + 1] = nodes[cell], (nodes[cell] + nodes[cell + 1]) * np.float32(0.5)
        return
    for cell in range(len(nodes) - 1):
        value, slope = nodes[cell], (nodes[cell + 1] - nodes[cell]) / np.float32(step)
        start = np.uint64(cell * step)
        for offset in range(step):
            out[start + np.uint64(offset)] = value
            value += slope


@compiled_unlocked
def _warp(pictures: tuple[Image, ...], grids: Floats, shares: Floats, step: int, spans: Integers, out: Image) -> int:
    width, fetched = (grids.shape[3] - 1) * step, 0
    edges, fractions = np.empty((2, 2, width), np.float32), np.empty((2, width), uint32)
    places, corners = np.empty(width, uint32), np.empty((4, width), uint32)
    sums = np.empty((step, 2, width), uint32)
    for band in range(len(spans)):
        first, last = spans[band]
        length, rows = min(last * step, out.shape[1]) - first * step, min(step, len(out) - band * step)
        if length <= 0:
            continue
        sums[:], blended = _HALVES, 0.0
        for k in range(len(shares)):
            picture, nodes = pictures[k], grids[k, :, band : band + 2, first : last + 1]
            fetched += _fetch(picture, nodes)
            for axis in range(2):
                for edge in range(2):
                    stretch(grids[k, axis, band + edge, first : last + 1], step, edges[axis, edge])
            share, blended = uint32(round(blended + 256 * shares[k]) - round(blended)), blended + 256 * shares[k]
            for row in range(rows):
                _locate(edges, np.float32(row / step), picture.shape, places[:length], fractions)
                _gather(picture.ravel(), picture.shape[1], places[:length], corners)
                _add(corners, fractions, share, sums[row, 0, :length], sums[row, 1])
        for row in range(rows):
            _round(sums[row, 0], sums[row, 1], out[band * step + row, first * step : first * step + length])
    return fetched


@compiled
def _fetch(picture: Integers, nodes: Floats) -> int:
    """Reads a pixel from each cache line under a band, so that memory is waited for once and not line by line.

    Their sum is returned only so that the compiler keeps the reads.
    """
    total, (height, width) = 0, picture.shape
    for cell in range(0, nodes.shape[2], 2):
        x = min(max(int(nodes[0, 0, cell]), 0), width - 1)
        for y in range(max(int(nodes[1, 0, cell]), 0), min(int(nodes[1, 1, cell]), height - 2) + 2):
            total += picture[y, x]
    return total


@compiled
def _locate(edges: Floats, down: np.float32, shape: tuple[int, int], places: Integers, fractions: Integers) -> None:
    zero, right, bottom = np.float32(0), np.float32(shape[1] - 1.01), np.float32(shape[0] - 1.01)
    x0, x1, y0, y1, fine = edges[0, 0], edges[0, 1], edges[1, 0], edges[1, 1], np.float32(256)
    for i in range(len(places)):
        x = np.int32(fine * min(max(x0[i] + down * (x1[i] - x0[i]), zero), right))
        y = np.int32(fine * min(max(y0[i] + down * (y1[i] - y0[i]), zero), bottom))
        fractions[0, i], fractions[1, i] = x & 255, y & 255
        places[i] = np.int32(y >> 8) * np.int32(shape[1]) + np.int32(x >> 8)


@compiled
def _gather(pixels: Integers, width: int, places: Integers, corners: Integers) -> None:
    one, row, last = np.uint64(1), np.uint64(width), np.uint64(len(pixels) - width - 2)
    for i in range(len(places)):
        above = min(np.uint64(places[i]), last)  # Holds even for a position that is not a number.
        corners[0, i], corners[1, i] = pixels[above], pixels[above + one]
        corners[2, i], corners[3, i] = pixels[above + row], pixels[above + row + one]


@compiled
def _add(corners: Integers, fractions: Integers, share: uint32, even: Integers, odd: Integers) -> None:
    """Each sum holds two channels, in 256ths, as `share` is. Without the casts, Numba would widen it all to 64 bits."""
    for i in range(len(even)):
        left, right = _split(share, fractions[0, i])
        (a, c), (b, d) = _split(left, fractions[1, i]), _split(right, fractions[1, i])
        p, q, r, s = corners[0, i], corners[1, i], corners[2, i], corners[3, i]
        even[i] += uint32(_part(p, a) + _part(q, b) + _part(r, c) + _part(s, d))
        odd[i] += uint32(_part(p >> 8, a) + _part(q >> 8, b) + _part(r >> 8, c) + _part(s >> 8, d))


@compiled
def _split(whole: uint32, fraction: uint32) -> tuple[uint32, uint32]:
    second = uint32(uint32(uint32(whole * fraction) + 128) >> 8)
    return uint32(whole - second), second


@compiled
def _part(pixel: uint32, weight: uint32) -> uint32:
    return uint32(uint32(pixel & _EVEN) * weight)


@compiled
def _round(even: Integers, odd: Integers, out: Integers) -> None:
    for i in range(len(out)):
        out[i] = (even[i] >> 8 & _EVEN) | (odd[i] & _ODD)
