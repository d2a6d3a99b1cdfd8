"""EyeTrackVR and Babble cameras that run OpenIris over a USB serial port."""

import errno
import re
import sys
import time
from typing import Self

import av
import serial

from barefaced.capture.base import RETRY_S, Capture, Shots
from barefaced.capture.convert import Colours
from barefaced.capture.decode import BOUNDED
from barefaced.capture.monitor import Monitor
from barefaced.capture.serial_frames import SerialFrames
from barefaced.errors import SourceError

BAUD = 115_200 if sys.platform == "darwin" else 3_000_000
"""The rates that EyeTrackVR uses."""
_NAME = re.compile(
    r"(?i)(?:serial:(?P<any>.+?)|(?P<usual>COM\d+|/dev/(?:tty|cu\.|serial/|pts/).+?))(?:@(?P<baud>\d{1,9}))?"
)
_QUIET_S = 2.0


class SerialCamera(Capture):
    """A port that is absent, busy or unplugged is waited for. Frames are stamped as they arrive."""

    live = True
    fps = 60.0

    def __init__(self, port: str, *, baud: int = BAUD, rotate: int = 0, mirrored: bool = False) -> None:
        super().__init__(rotate=rotate, mirrored=mirrored)
        if baud <= 0:
            raise SourceError(f"{baud} is not a baud rate. Give one such as {port}@{BAUD}.")
        self.port, self.baud = port, baud

    @classmethod
    def from_name(cls, text: str, *, rotate: int = 0, mirrored: bool = False) -> Self | None:
        """`COM3`, `/dev/ttyACM0` or `serial:ANY_PATH`, with `@BAUD` if wanted; None for any other text."""
        if not (name := _NAME.fullmatch(text)):
            return None
        return cls(name["any"] or name["usual"], baud=int(name["baud"] or BAUD), rotate=rotate, mirrored=mirrored)

    def __str__(self) -> str:
        return f"Serial port {self.port}"

    def _shots(self, monitor: Monitor) -> Shots:
        while not monitor.stopping.is_set():
            line = serial.Serial(baudrate=self.baud, timeout=0.05, exclusive=True)
            # On an ESP32 board these two lines are wired to reset and to the boot loader.
            line.port, line.dtr, line.rts = self.port, False, False
            try:
                with line:
                    yield from self._session(line, monitor)
            except (ValueError, NotImplementedError) as error:
                raise SourceError(f"{self} cannot run at {self.baud} baud. Try {self.port}@115200.") from error
            except OSError as error:
                monitor.trouble(self._explain(error))
            monitor.stopping.wait(RETRY_S)

    def _session(self, line: serial.Serial, monitor: Monitor) -> Shots:
        frames, colours, decoder = SerialFrames(), Colours(), av.CodecContext.create("mjpeg", "r")
        decoder.options = {"err_detect": "explode", **BOUNDED}
        assert isinstance(decoder, av.VideoCodecContext)
        pictured_s, heard = time.perf_counter(), False
        while not monitor.stopping.is_set():
            data = line.read(max(line.in_waiting, 1))
            now_s, heard = time.perf_counter(), heard or bool(data)
            for jpeg in frames.feed(data):
                if jpeg and (frame := _decoded(decoder, jpeg)) is not None:
                    pictured_s, heard = now_s, False
                    monitor.recovered(f"{self} is working.")
                    yield colours.bgr(frame), now_s
            if now_s - pictured_s > _QUIET_S:
                monitor.trouble(
                    f"{self} sends garbled data. Check the cable, and that {self.baud} baud is the board's rate."
                    if heard
                    else f"{self} sends nothing. Check that the board runs OpenIris in its wired mode."
                )

    def _explain(self, error: OSError) -> str:
        # On Windows, pyserial gives only the text of the system's error, and a port in use is "access denied".
        if error.errno in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in str(error):
            return f"{self} is held by another program. Waiting for it; close EyeTrackVR or the serial monitor."
        if error.errno == errno.EACCES:
            return f"{self} is closed to you. Run `sudo usermod -aG dialout $USER`, and log in again."
        return f"{self} is unplugged, or is not a serial port. Waiting for it; plug it in, or check the name."


def _decoded(decoder: av.VideoCodecContext, jpeg: bytes) -> av.VideoFrame | None:
    """FFmpeg refuses a damaged JPEG, where OpenCV would print a warning and make up the rest."""
    try:
        return next(iter(decoder.decode(av.Packet(jpeg))), None)
    except av.FFmpegError:
        return None
