"""The take CSV, which the Live Link Face app writes and Unreal imports. docs/unreal.md describes it."""

import csv
import json
import logging
import math
import os
import re
from collections.abc import Mapping
from pathlib import Path

from barefaced import ACTION_UNITS, BLENDSHAPES, CURVES, ROTATIONS, Expression, SourceError
from barefaced_bridge.curves.timecode import RATE, timecode

log = logging.getLogger(__name__)

HEADER = ",".join(("Timecode", "BlendshapeCount", *CURVES)) + "\n"

_NAMES = {name.lower(): name for name in ("Timecode", *CURVES)}
_MISNAMED = {"JawRight": "JawLeft", "JawLeft": "JawRight", "MouthRight": "MouthLeft", "MouthLeft": "MouthRight"}
"""In the order of the app's header, which has these names the wrong way round."""
_TIMECODE = re.compile(r"(\d{1,4}):([0-5]?\d):([0-5]?\d)[:;]((?:[0-5]?\d|60)(?:[.,]\d+)?)", re.ASCII)
_DAY_S = 86400
_LARGEST = 10
_HEAD_BYTES = 2**18


def row(time_s: float, expression: Expression) -> str:
    curves = expression.curves
    values = (f"{curves[name] if math.isfinite(curves[name]) else 0:z.10f}" for name in CURVES)
    return ",".join((timecode(time_s), str(len(CURVES)), *values)) + "\n"


def expression_of(time_s: float, values: Mapping[str, float]) -> Expression:
    """Whatever `values` does not name is at rest."""
    units, shapes, turns = (
        {name: values.get(name, 0.0) for name in names} for names in (ACTION_UNITS, BLENDSHAPES, ROTATIONS)
    )
    return Expression(
        time_s, True, units, {name: min(max(v, 0.0), 1.0) for name, v in shapes.items()}, turns, frozenset()
    )


def read_take(path: str | os.PathLike[str]) -> list[Expression]:
    """A take of ours or of the app's, timed from its first row. It holds no action units. Raises `SourceError`."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(_HEAD_BYTES)
            _header(path, _lines(data))  # A video that was named by mistake is refused before it fills the memory.
            data += file.read()
    except OSError as error:
        raise SourceError(f"Cannot read the take {path} ({error.strerror}). Check the path.") from error
    start, delimiter, columns = _header(path, lines := _lines(data))
    columns = _sides_mended(path, columns)
    stamps: list[tuple[int, float]] = []
    frames: list[dict[str, float]] = []
    for number, line in enumerate(lines[start:], start + 1):
        try:
            cells = _cells(line, delimiter)
            if any(cells) and not cells[0].startswith("#") and line != lines[start - 1]:
                if len(cells) <= max(columns.values()):
                    if number == len(lines) and frames:
                        break  # The recorder was killed in mid-row.
                    raise ValueError("some values are missing")
                stamps.append(_stamp(cells[columns["Timecode"]]))
                frames.append({name: _number(name, cells[at]) for name, at in columns.items() if name != "Timecode"})
        except (ValueError, csv.Error) as error:
            raise SourceError(f"{path}, line {number}: {error}. Correct or delete that line.") from error
    if not frames:
        raise SourceError(f"{path} has no frames. Choose another take.")
    return [expression_of(time_s, frames[index]) for time_s, index in _timed(stamps)]


def _lines(data: bytes) -> list[str]:
    return data.decode(json.detect_encoding(data), "replace").splitlines()


def _cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]


def _header(path: object, lines: list[str]) -> tuple[int, str, dict[str, int]]:
    """The number of the header's line, its delimiter, and the column of each name that it has."""
    for number, line in enumerate(lines[:100], 1):
        delimiter = max(",;\t|", key=line.count)
        names = [_NAMES.get(re.sub("[^a-z]", "", cell.lower())) for cell in line.split(delimiter)]
        known = [name for name in names if name]
        if "Timecode" in known and len(known) > 1:
            if twice := [name for name in known if known.count(name) > 1]:
                raise SourceError(f"{path} has two columns named {twice[0]}. Delete one.")
            return number, delimiter, {name: at for at, name in enumerate(names) if name}
    raise SourceError(
        f"{path} is not a take: it has no header with Timecode and ARKit names. Give a CSV from --take or from the "
        "Live Link Face app."
    )


def _sides_mended(path: object, columns: dict[str, int]) -> dict[str, int]:
    """Only the order of its columns shows that a take is the app's."""
    order = [name for name in columns if name in _MISNAMED]
    if order == list(_MISNAMED):
        return {_MISNAMED.get(name, name): at for name, at in columns.items()}
    if order != [name for name in CURVES if name in order]:
        log.warning(
            "%s has had its columns moved, so they are read by name. If the Live Link Face app wrote it, swap the "
            "names JawLeft and JawRight, and MouthLeft and MouthRight.",
            path,
        )
    return columns


def _stamp(text: str) -> tuple[int, float]:
    """Whole seconds, and frames."""
    if not (match := _TIMECODE.fullmatch(text)):
        raise ValueError(f"{text[:40]!r} is not a timecode such as 13:05:09:42.500")
    return int(match[1]) * 3600 + int(match[2]) * 60 + int(match[3]), float(match[4].replace(",", "."))


def _number(name: str, text: str) -> float:
    """No value reaches a thousand, so a comma can only be a decimal one."""
    try:
        value = float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        value = math.nan
    if not abs(value) <= _LARGEST:
        raise ValueError(f"{name} is {text[:40]!r}, which is neither a weight nor an angle in radians")
    return value


def _timed(stamps: list[tuple[int, float]]) -> list[tuple[float, int]]:
    """Each row's seconds from the start and its index, in the order of time."""
    # The file does not hold its rate. A clock whose seconds turn with no frame above 30 counts in thirtieths.
    seconds, frames = zip(*stamps, strict=True)
    rate = RATE if max(frames) > RATE / 2 or len(set(seconds)) == 1 else RATE / 2
    # Times are taken within half a day of the first row's, which carries a take across midnight.
    times = [(second - seconds[0] + _DAY_S // 2) % _DAY_S + frame / rate for second, frame in stamps]
    first_s = min(times)
    return sorted((time_s - first_s, index) for index, time_s in enumerate(times))
