"""OpenIris's framing on a serial line: `FF A0 FF A1`, a little-endian 16-bit length, and a JPEG of that length."""

from collections.abc import Iterator

MARKER = b"\xff\xa0\xff\xa1"
_HEADER = len(MARKER) + 2
_JPEG_START = b"\xff\xd8"


class SerialFrames:
    """Takes the line's bytes in pieces of any size. It never holds more than one frame and one piece."""

    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, data: bytes) -> Iterator[bytes | None]:
        """Each JPEG that is now whole, and None for each that was damaged. The board's log lines are passed over."""
        buffer = self._buffer
        buffer += data
        while (start := buffer.find(MARKER)) >= 0:
            del buffer[:start]
            if len(buffer) < _HEADER + len(_JPEG_START):
                return
            end = _HEADER + int.from_bytes(buffer[len(MARKER) : _HEADER], "little")
            # A JPEG's data cannot hold the marker, so one inside it is the next frame, come early as bytes were lost.
            if not buffer.startswith(_JPEG_START, _HEADER, end) or buffer.find(MARKER, _HEADER, end + 3) >= 0:
                del buffer[: len(MARKER)]
                yield None
            elif len(buffer) < end:
                return
            else:
                jpeg = bytes(buffer[_HEADER:end])
                del buffer[: end - 3]  # If up to three bytes were lost, the next marker has begun.
                yield jpeg
        del buffer[: 1 - len(MARKER)]
