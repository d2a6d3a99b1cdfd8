"""Label files, as tools write them and as spreadsheets save them."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeAlias

import charset_normalizer

from barefaced.expression.errors import DatasetError
from barefaced.face.names import ACTION_UNITS

Intensities: TypeAlias = dict[int, float]
"""By frame, counted from 0. Each is from 0 to 1, or NaN where the cell is blank."""
_Row: TypeAlias = tuple[int, list[str]]

_UNIT = re.compile(r"au[ _-]?([0-9]{1,4})(?:_r)?", re.IGNORECASE)
_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[+-]?[0-9]{1,2})?", re.IGNORECASE)
_BLANK = {"", "na", "n/a", "#n/a", "nan", "null"}
_DISFA_SCALE = 5


def unit_named(text: str, path: Path) -> str | None:
    """AU01 for AU1, au01 or AU01_r. None for a name that is no action unit's."""
    if not (match := _UNIT.fullmatch(text)):
        return None
    if (unit := f"AU{int(match[1]):02}") not in ACTION_UNITS:
        raise DatasetError(f"{path}: {text} is not a known action unit. Remove it, or use {' '.join(ACTION_UNITS)}.")
    return unit


def read_disfa_file(path: Path) -> Intensities:
    """Lines of `frame,intensity`: frames from 1, and intensities from 0 to 5."""
    rows = max(_readings(path), key=lambda rows: sum(_is_data(cells) for _, cells in rows))
    start = next((index for index, (_, cells) in enumerate(rows) if _is_data(cells)), None)
    if start is None:
        raise DatasetError(f"{path} has no lines of the form frame,intensity. Copy it from DISFA again.")
    for line, cells in rows[start:]:
        if any(cells[2:]):
            raise DatasetError(f"{path}, line {line}: more than two values. Each line must be frame,intensity.")
    return _columns(path, rows[start:], 0, {"": 1}, _DISFA_SCALE, 1)[""]


def read_table(path: Path, scale: float | None = None, first_frame: int | None = None) -> dict[str, Intensities]:
    """A header with `frame` and a column for each unit; other columns are ignored.

    `scale` is the full intensity, and `first_frame` the number of the video's first frame. Each may be left out
    where the file leaves no doubt that they are 5 and 0.
    """
    for rows in _readings(path):
        for start, (_, cells) in enumerate(rows):
            names = [cell.casefold() for cell in cells]
            if "frame" not in names or not any(map(_UNIT.fullmatch, cells)):
                continue
            named = [(unit, index) for index, cell in enumerate(cells) if (unit := unit_named(cell, path))]
            if len(dict(named)) < len(named) or names.count("frame") > 1:
                raise DatasetError(f"{path} has two columns for the same thing. Remove one.")
            body = [row for row in rows[start + 1 :] if row[1] != cells]
            for line, values in body:
                if any(values[len(cells) :]):
                    raise DatasetError(f"{path}, line {line}: more values than the header has. Write 1.5, not 1,5.")
            return _columns(path, body, names.index("frame"), dict(sorted(named)), scale, first_frame)
    raise DatasetError(f"{path} has no header that names its columns. Start it with a line such as frame,AU01,AU12.")


def _readings(path: Path) -> list[list[_Row]]:
    """The rows that are not empty, as split by each of the separators that spreadsheets use."""
    try:
        text = str(charset_normalizer.from_bytes(path.read_bytes()).best() or "")
        readers = [csv.reader(io.StringIO(text, ""), delimiter=mark, skipinitialspace=True) for mark in ";\t,|"]
        tables = [[(reader.line_num, [cell.strip() for cell in row]) for row in reader] for reader in readers]
    except OSError as error:
        raise DatasetError(f"Cannot read {path} ({error.strerror}). Check that it opens.") from error
    except csv.Error as error:
        raise DatasetError(f"{path} is not a table of text ({error}). Save it again as CSV.") from error
    return [[row for row in table if any(row[1])] for table in tables]


def _is_data(cells: list[str]) -> bool:
    return len(cells) > 1 and any(map(_NUMBER.fullmatch, cells[:2]))


def _columns(
    path: Path, rows: Iterable[_Row], frames: int, units: Mapping[str, int], scale: float | None, first: int | None
) -> dict[str, Intensities]:
    table: dict[int, list[float]] = {}
    full = scale or _DISFA_SCALE
    for line, cells in rows:
        where = f"{path}, line {line}"
        frame = _frame(cells[frames] if frames < len(cells) else "", where, first or 0)
        if frame in table:
            raise DatasetError(f"{where}: frame {frame} is labelled twice. Keep one row for each frame.")
        table[frame] = [_intensity(cells[at] if at < len(cells) else "", where, full) for at in units.values()]
    if not table:
        raise DatasetError(f"{path} has no labels under its header. Add a row for each frame.")
    if first is None and 0 not in table:
        raise DatasetError(f"{path} starts at frame {min(table)}: say how frames count, with --first-frame 0 or 1.")
    values = [value for row in table.values() for value in row if value > 0]
    if scale is None and values and max(values) <= 1 and min(values) < 1:
        raise DatasetError(f"{path} has only intensities up to 1: say what full intensity is, with --scale 1 or 5.")
    return {
        unit: {frame - (first or 0): row[index] / full for frame, row in table.items()}
        for index, unit in enumerate(units)
    }


def _frame(text: str, where: str, first: int) -> int:
    # A frame is a whole number, so here a mark before three digits can only group thousands.
    digits = re.sub(r"[.,\s'’](?=[0-9]{3}(?![0-9eE]))", "", text) if text[:1] != "0" else text  # noqa: RUF001
    number = float(digits.replace(",", ".")) if _NUMBER.fullmatch(digits) else math.nan
    if not (number.is_integer() and number >= first):
        raise DatasetError(f"{where}: {text[:30]!r} is not a frame number. Use whole numbers from {first}.")
    return int(number)


def _intensity(text: str, where: str, scale: float) -> float:
    if text.casefold() in _BLANK:
        return math.nan
    if not (_NUMBER.fullmatch(text) and 0 <= (number := float(text.replace(",", "."))) <= scale):
        raise DatasetError(f"{where}: {text[:30]!r} is not an intensity from 0 to {scale:g}. Correct it, or blank it.")
    return number
