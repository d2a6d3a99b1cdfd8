"""Puts the head, the room and the camera's own pixels together, at full resolution."""

import numpy as np

from barefaced.face.arrays import Floats, Image, Integers
from barefaced.face.compiled import compiled
from barefaced.face.warping import channel_of, pack, stretch
from barefaced.synthesis.light import BLACK, Light
from barefaced.synthesis.room import Backdrop
from barefaced.synthesis.window import Window, spans_of

_HIDDEN, _LIFT, _KNOWN, _GAIN, _WASH, _FIELDS = 0, 1, 2, 3, 6, 9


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


@compiled
def _composite(
    out: Image, plate: Image, left: int, top: int, head: Integers, fields: Floats, step: int, spans: Integers
) -> None:
    edges = np.empty((2, _FIELDS, fields.shape[2] * step), np.float32)
    row, made = np.empty(edges.shape[1:], np.float32), np.empty((3, edges.shape[2]), np.float32)
    for band in range(len(spans)):
        first, last = spans[band]
        start, stop = first * step, min(last * step, head.shape[1])
        if stop <= start:
            continue
        for edge in range(2):
            for k in range(_FIELDS):
                stretch(fields[k, band + edge, first : last + 1], step, edges[edge, k])
        for y in range(band * step, min((band + 1) * step, len(head))):
            for k in range(_FIELDS):
                _between(edges[0, k], edges[1, k], np.float32(y / step - band), row[k, : stop - start])
            for c in range(3):
                _paint(head[y, start:stop], 8 * c, row[_HIDDEN], row[_LIFT], row[_GAIN + c], row[_WASH + c], made[c])
            _weigh(head[y, start:stop], row[_HIDDEN], row[_LIFT], row[_KNOWN])
            part = slice(3 * (left + start), 3 * (left + stop))
            _write(out[top + y, part], plate[top + y, part], made[0], made[1], made[2], row[_LIFT], row[_KNOWN])


@compiled
def _between(above: Floats, below: Floats, down: np.float32, out: Floats) -> None:
    for i in range(len(out)):
        out[i] = above[i] + down * (below[i] - above[i])


@compiled
def _paint(head: Integers, shift: int, hidden: Floats, lift: Floats, gain: Floats, wash: Floats, out: Floats) -> None:
    """All of one channel that comes neither from the camera nor from the room's plate."""
    black, one = np.float32(BLACK), np.float32(1)
    for i in range(len(head)):
        alpha = channel_of(head[i], 24) * np.float32(1 / 255)
        made = wash[i] + alpha * ((channel_of(head[i], shift) + black) * gain[i] - black - wash[i])
        out[i] = hidden[i] * made + (one - hidden[i]) * (lift[i] - one) * black + np.float32(0.5)


@compiled
def _weigh(head: Integers, hidden: Floats, lift: Floats, known: Floats) -> None:
    """Turns `lift` and `known` into the shares of the camera and of the plate."""
    for i in range(len(head)):
        known[i] *= hidden[i] * (np.float32(1) - channel_of(head[i], 24) * np.float32(1 / 255))
        lift[i] *= np.float32(1) - hidden[i]


@compiled
def _write(out: Image, plate: Image, blue: Floats, green: Floats, red: Floats, kept: Floats, known: Floats) -> None:
    for i in range(len(out) // 3):
        for c, made in enumerate((blue[i], green[i], red[i])):
            at = np.uint64(3 * i + c)
            level = made + np.float32(out[at]) * kept[i] + np.float32(plate[at]) * known[i]
            out[at] = np.int32(min(max(level, np.float32(0)), np.float32(255)))
