"""The studio's profiles. A file is named by a random key, and what its owner calls it is only ever text."""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import cv2
import msgspec

from barefaced import Enrolment, letterbox, write_whole
from barefaced_bridge.studio.errors import StudioError

_LONGEST_NAME = 60
_PORTRAIT = 160


class Card(msgspec.Struct, frozen=True):
    name: str = "Unnamed"
    saved_s: float = 0
    views: int = 0
    advice: tuple[str, ...] = ()


class Library:
    """Each profile is KEY.face, with its card in KEY.json and its portrait in KEY.jpg."""

    def __init__(self, folder: Path) -> None:
        self.folder = Path(os.path.abspath(folder))  # noqa: PTH100 - the settings file does not follow links either
        self.cards = {path.stem: _read_card(path.with_suffix(".json")) for path in sorted(self.folder.glob("*.face"))}

    def path(self, key: str, suffix: str = ".face") -> Path:
        if key not in self.cards:
            raise StudioError("That profile is no longer there. Choose another.")
        return self.folder / f"{key}{suffix}"

    def key_of(self, path: str | None) -> str | None:
        return next((key for key in self.cards if str(self.path(key)) == path), None)

    def save(self, enrolment: Enrolment, name: str, key: str | None = None) -> str:
        """Replaces the profile that has the key, or adds one."""
        profile, key = enrolment.profile, key or secrets.token_hex(8)
        card = Card(self._checked(name, key), time.time(), len(profile.views), enrolment.advice)
        view = profile.views[0].image[..., :3]
        spare = max(len(view) - view.shape[1], 0) // 2
        portrait = letterbox(view[spare : len(view) - spare], _PORTRAIT, _PORTRAIT)
        with self._explained():
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            profile.save(self.folder / f"{key}.face")
            write_whole(self.folder / f"{key}.jpg", cv2.imencode(".jpg", portrait)[1].tobytes())
        self._write(key, card)
        return key

    def rename(self, key: str, name: str) -> None:
        self.path(key)
        self._write(key, msgspec.structs.replace(self.cards[key], name=self._checked(name, key)))

    def delete(self, key: str) -> None:
        with self._explained():
            for suffix in (".face", ".jpg", ".json"):
                self.path(key, suffix).unlink(missing_ok=True)
        self.cards = {other: card for other, card in self.cards.items() if other != key}

    def _write(self, key: str, card: Card) -> None:
        with self._explained():
            write_whole(self.folder / f"{key}.json", msgspec.json.encode(card))
        self.cards = {**self.cards, key: card}

    def _checked(self, name: str, key: str) -> str:
        if not 0 < len(name := " ".join(name.split())) <= _LONGEST_NAME:
            raise StudioError(f"A profile needs a name of 1 to {_LONGEST_NAME} characters. Type one.")
        if any(card.name.casefold() == name.casefold() for other, card in self.cards.items() if other != key):
            raise StudioError(f'There is a profile called "{name}" already. Choose another name.')
        return name

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StudioError(
                f"Cannot change the profiles in {self.folder} ({error.strerror}). Check that the disk has room, "
                "and that the folder can be written."
            ) from error


def _read_card(path: Path) -> Card:
    """A profile that was copied in, or whose card is damaged, goes by its file's name."""
    with suppress(OSError, ValueError):
        return msgspec.json.decode(path.read_bytes(), type=Card)
    return Card(path.stem)
