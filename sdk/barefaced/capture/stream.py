"""HTTP and RTSP streams."""

import time
from urllib.parse import urlsplit

import av

from barefaced.capture.base import RETRY_S, Capture, Shots
from barefaced.capture.convert import Converter
from barefaced.capture.decode import decode, open_container, video_stream
from barefaced.capture.monitor import Monitor
from barefaced.capture.pacer import Pacer
from barefaced.errors import SourceError

_OVER_TCP, _VERIFIED = {"rtsp_transport": "tcp"}, {"tls_verify": "1"}
_SCHEMES = {"http": {}, "https": _VERIFIED, "rtsp": _OVER_TCP, "rtsps": _OVER_TCP | _VERIFIED}
_TIMEOUT_S = 5.0
_GARBLED = 15
"""Damaged pictures in a row, after which that is reported."""
_OPTIONS = {
    "protocol_whitelist": "http,https,httpproxy,tcp,tls,rtp,udp,crypto",
    # By default FFmpeg studies five seconds of a stream before it hands over a frame.
    "analyzeduration": "100000",
    "fpsprobesize": "0",
}


class Stream(Capture):
    """A network camera, such as MJPEG over HTTP or H.264 over RTSP. Frames are stamped as they arrive.

    Raises `SourceError` if it never gives a picture. Once it has, it reconnects for as long as it is read.
    The address of a video with an end plays once, at its own rate.
    """

    live = True

    def __init__(self, url: str, *, rotate: int = 0, mirrored: bool = False) -> None:
        super().__init__(rotate=rotate, mirrored=mirrored)
        try:
            parts = urlsplit(url)
        except ValueError:
            parts = urlsplit("")
        if parts.scheme not in _SCHEMES or not parts.hostname:
            raise SourceError("That is not a stream's address. Give one such as http://HOST/video or rtsp://HOST/live.")
        self._url = parts.scheme + url.strip()[len(parts.scheme) :]
        self._options = _OPTIONS | _SCHEMES[parts.scheme]
        self._name = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    def __str__(self) -> str:
        """The address without its password or query, which must stay out of logs."""
        return self._name

    def _shots(self, monitor: Monitor) -> Shots:
        seen, pacer, spoilt = False, None, 0

        def damaged() -> None:
            """Wi-Fi cameras spoil the odd picture, which is not worth a reconnection."""
            nonlocal spoilt
            spoilt += 1
            if monitor.stopping.is_set() or (spoilt >= _GARBLED and not seen):
                raise SourceError(f"{self} sends only garbled pictures. Check the camera's power and network.")
            if spoilt >= _GARBLED:
                monitor.trouble(f"{self} sends garbled pictures. Check the camera's power and network.")

        while not monitor.stopping.is_set():
            reason = "it sent no picture"
            try:
                with open_container(self._url, self._options, _TIMEOUT_S) as container:
                    pacer = Pacer(monitor.stopping) if container.duration else None
                    stream = video_stream(container, str(self))
                    converter = Converter(stream)
                    for frame in decode(container, stream, damaged):
                        image = converter.picture(frame)
                        if pacer and frame.time is not None:
                            pacer.wait(frame.time)
                        seen, spoilt = True, 0
                        monitor.recovered(f"{self} is back.")
                        yield image, time.perf_counter()
                    if pacer and seen:
                        return
            except av.ExitError:
                reason = "no answer"
            except av.FFmpegError as error:
                reason = error.strerror or reason
            except SourceError:
                if not seen:
                    raise
            if pacer or not seen:  # A video with an end would start again from the top.
                raise SourceError(f"Cannot play {self} ({reason}). Check the address, and that its server is on.")
            monitor.trouble(f"{self} has stopped. Reconnecting; check the camera's power and network.")
            monitor.stopping.wait(RETRY_S)
