"""Puts the head, the room and the camera's own pixels together, at full resolution."""

from typing import TypeAlias

import numpy as np

from barefaced.face.arrays import Floats, Image, Integers
from barefaced.face.compiled import compiled, compiled_unlocked
from barefaced.face.warping import pack, stretch
from barefaced.synthesis.light import BLACK, Light
from barefaced.synthesis.room import Backdrop
from barefaced.synthesis.window import Window, spans_of

_HIDDEN, _LIFT, _KNOWN, _GAIN, _WASH, _FIELDS = 0, 1, 2, 3, 6, 9
_Row: TypeAlias = tuple[Floats, Floats, np.uint64, np.float32]
"""The fields along a band's two edges, and a row's first column and how far down the band it lies."""


def composite(out: Image, window: Window, head: Image, hidden: Floats, light: Light, backdrop: Backdrop) -> None:
    """Changes `out` where it is hidden or in shadow. `hidden` is at the window's nodes, and `head` at its pixels."""
    lift, room = window.nodes(light.lift), window.nodes(backdrop.fields)
    fields = np.concatenate(
        [
            [hidden, lift, room[..., 3]],
            *(field.transpose(2, 0, 1) for field in (window.nodes(light.gain), room[..., :3])),
        ]
    )
    rows = out.reshape(len(out), -1), backdrop.plate.reshape(len(out), -1)
    spans = spans_of(hidden + (lift > 1.004))
    _composite(*rows, window.left, window.top, pack(head), np.ascontiguousarray(fields), window.step, spans)


@compiled_unlocked
def _composite(
    out: Image, plate: Image, left: int, top: int, head: Integers, fields: Floats, step: int, spans: Integers
) -> None:
    width = fields.shape[2] * step
    edges, made = np.empty((2, _FIELDS, width), np.float32), np.empty((7, width), np.float32)
    hidden, showing, kept, known = made[3], made[4], made[5], made[6]
    for band in range(-1, len(spans)):
        # A band's lower edge is the upper edge of the next, and so has to span both.
        here, following = spans[max(band, 0)], spans[min(band + 1, len(spans) - 1)]
        first = min(here[0] if here[1] else following[0], following[0] if following[1] else here[0])
        above, below = edges[band % 2], edges[(band + 1) % 2]
        for k in range(_FIELDS):
            stretch(fields[k, band + 1, first : max(here[1], following[1]) + 1], step, below[k, first * step :])
        start, stop = here[0] * step, min(here[1] * step, head.shape[1])
        for y in range(max(band * step, 0), min((band + 1) * step, len(head)) if stop > start else 0):
            pixels, row = head[y, start:stop], (above, below, np.uint64(start), np.float32(y / step - band))
            _weigh(pixels, row, hidden, showing, kept, known)
            for c in range(3):
                _paint(pixels, c, row, hidden, showing, kept, made[c])
            part = slice(3 * (left + start), 3 * (left + stop))
            _write(out[top + y, part], plate[top + y, part], made[0], made[1], made[2], kept, known)


@compiled
def _channel_of(pixel: np.uint32, shift: int) -> np.float32:
    return np.float32(np.int32((pixel >> shift) & 255))


@compiled
def _at(row: _Row, field: int, i: int) -> np.float32:
    above, below, start, down = row
    x = start + np.uint64(i)
    return np.float32(above[field, x] + down * (below[field, x] - above[field, x]))


@compiled
def _weigh(head: Integers, row: _Row, hidden: Floats, showing: Floats, kept: Floats, known: Floats) -> None:
    """Fills in one row's shares: what is hidden, and in that the head that shows; the camera; the plate."""
    for i in range(len(head)):
        hidden[i] = _at(row, _HIDDEN, i)
        showing[i] = hidden[i] * _channel_of(head[i], 24) * np.float32(1 / 255)
    for i in range(len(head)):
        kept[i] = (np.float32(1) - hidden[i]) * _at(row, _LIFT, i)
    for i in range(len(head)):
        known[i] = (hidden[i] - showing[i]) * _at(row, _KNOWN, i)


@compiled
def _paint(head: Integers, channel: int, row: _Row, hidden: Floats, showing: Floats, kept: Floats, out: Floats) -> None:
    """All of one channel that comes neither from the camera nor from the room's plate."""
    black = np.float32(BLACK)
    for i in range(len(head)):
        skin = (_channel_of(head[i], 8 * channel) + black) * _at(row, _GAIN + channel, i) - black
        room = (hidden[i] - showing[i]) * _at(row, _WASH + channel, i)
        out[i] = showing[i] * skin + room + (kept[i] + hidden[i] - np.float32(1)) * black + np.float32(0.5)


@compiled
def _write(out: Image, plate: Image, blue: Floats, green: Floats, red: Floats, kept: Floats, known: Floats) -> None:
    for i in range(len(out) // 3):
        for c, made in enumerate((blue[i], green[i], red[i])):
            at = np.uint64(3 * i + c)
            level = made + np.float32(out[at]) * kept[i] + np.float32(plate[at]) * known[i]
            out[at] = np.int32(min(max(level, np.float32(0)), np.float32(255)))
