"""The patterns laid out on paper, at true size."""

import io
import os
from pathlib import Path

import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont

from barefaced.face.arrays import Image
from barefaced.face.lens import RigError
from barefaced.face.rig import MARKER_COUNT, write_rig_file
from barefaced.tracking.markers.patterns import EYE_BOARD, FACE_BOARD, PX_PER_MM, bridge_picture, marker_picture

PAPERS_MM = {"a4": (210.0, 297.0), "letter": (215.9, 279.4)}
_BANK_CARD_MM = 85.6  # ISO/IEC 7810 ID-1.
_LEFT_MM = 17


class _Page:
    def __init__(self, size_mm: tuple[float, float], title: str) -> None:
        self.image = PIL.Image.new("1", _dots(*size_mm), 1)
        self._draw = PIL.ImageDraw.Draw(self.image)
        self.write(title, _LEFT_MM, 12, 4.5)
        self._draw.rectangle([_dots(_LEFT_MM, 262), _dots(_LEFT_MM + _BANK_CARD_MM - 1 / PX_PER_MM, 263.5)], fill=0)
        self.write("Print at 100%. This bar must be as long as a bank card (85.6 mm).", _LEFT_MM, 256.5)

    def write(self, text: str, x_mm: float, y_mm: float, size_mm: float = 3.2) -> None:
        font = PIL.ImageFont.load_default(size_mm * PX_PER_MM)
        self._draw.multiline_text(_dots(x_mm, y_mm), text, 0, font, spacing=PX_PER_MM)

    def paste(self, pattern: Image, x_mm: float, y_mm: float, cut_mm: float | None = None) -> None:
        """With a line to cut along, `cut_mm` outside it."""
        self.image.paste(PIL.Image.fromarray(pattern > 127), _dots(x_mm, y_mm))
        if cut_mm is not None:
            right, bottom = x_mm + pattern.shape[1] / PX_PER_MM, y_mm + pattern.shape[0] / PX_PER_MM
            box = [_dots(x_mm - cut_mm, y_mm - cut_mm), _dots(right + cut_mm, bottom + cut_mm)]
            self._draw.rectangle(box, outline=0, width=2)


def _dots(x_mm: float, y_mm: float) -> tuple[int, int]:
    return round(x_mm * PX_PER_MM), round(y_mm * PX_PER_MM)


def draw_sheets(paper: str) -> list[PIL.Image.Image]:
    if (size_mm := PAPERS_MM.get(paper.lower())) is None:
        raise RigError(f"There are no sheets for {paper!r} paper: choose a4 or letter.")
    board = _Page(size_mm, "Barefaced 1: the face camera's board. Fix it to something flat.")
    board.paste(FACE_BOARD.picture(), _LEFT_MM, 25)

    markers = _Page(size_mm, "Barefaced 2: markers for the headset")
    markers.write(
        "Cut along the thin lines, so that each marker keeps its white margin. Use six or more, each once.\n"
        "Stick 0 and 1 at the two ends of the front, halfway up, as mirror images in position.\n"
        "Spread the others over the front and round its corners, any way up.\n"
        "Keep each one flat, and keep the headset's own cameras and sensors clear.",
        _LEFT_MM,
        24,
    )
    for number in range(MARKER_COUNT):
        x_mm, y_mm = _LEFT_MM + number % 4 * 46, 60 + number // 4 * 50
        markers.paste(marker_picture(number), x_mm, y_mm, 0)
        markers.write(str(number), x_mm, y_mm - 5)

    cards = _Page(size_mm, "Barefaced 3: for eye cameras only. Glue both to stiff card.")
    cards.write("Eye card", _LEFT_MM - 2, 22)
    cards.paste(EYE_BOARD.picture(), _LEFT_MM, 30, 2)
    cards.write("Bridge card: the small squares go where the eyes would be.", 74, 22)
    cards.paste(bridge_picture(), 77, 30, 3)
    return [page.image for page in (board, markers, cards)]


def write_sheets(path: str | os.PathLike[str], paper: str = "a4") -> None:
    """A PDF of three pages. `paper` is "a4" or "letter"."""
    first, *others = draw_sheets(paper)
    pdf = io.BytesIO()
    first.save(pdf, "PDF", resolution=PX_PER_MM * 25.4, save_all=True, append_images=others, title="Barefaced sheets")
    write_rig_file(Path(path), pdf.getvalue())
