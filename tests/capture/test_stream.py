import socket
import socketserver
import subprocess
import threading
import time
from itertools import islice

import cv2
import numpy as np
import pytest

from barefaced import Monitor, SourceError, Stream, open_source
from barefaced.capture import stream
from fakes import write_clip


def grey_jpeg(level: int) -> bytes:
    return cv2.imencode(".jpg", np.full((48, 64, 3), level, np.uint8))[1].tobytes()


def test_mjpeg_is_read_and_reconnected(serve, monkeypatch):
    monkeypatch.setattr(stream, "RETRY_S", 0)
    levels, troubles = iter(range(0, 250, 20)), []

    def three_pictures(handler):
        handler.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace;boundary=frame\r\n\r\n")
        for jpeg in map(grey_jpeg, islice(levels, 3)):
            head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)
            handler.wfile.write(head + jpeg + b"\r\n")

    source = open_source(serve(three_pictures))
    frames = list(islice(source.frames(Monitor(lambda message, troubled: troubles.append(troubled))), 6))
    assert [frame.image.mean() for frame in frames] == pytest.approx(range(0, 120, 20), abs=2)
    assert (np.diff([frame.time_s for frame in frames]) > 0).all()
    assert troubles == [True, False]


def test_a_video_with_an_end_plays_once(serve, tmp_path):
    data = write_clip(tmp_path / "clip.mkv", 5).read_bytes()
    head = b"HTTP/1.0 200 OK\r\nContent-Length: %d\r\n\r\n" % len(data)
    assert len(list(Stream(serve(lambda handler: handler.wfile.write(head + data))))) == 5


class RtspCamera(socketserver.StreamRequestHandler):
    """Just enough of RFC 2326 to send H.264, one NAL unit to a packet, over the same connection."""

    def handle(self):
        sdp = "v=0\r\ns=-\r\nt=0 0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=control:video\r\n"
        method = ""
        while method != "PLAY":
            lines = [line.decode() for line in iter(lambda: self.rfile.readline().strip(), b"")]
            method, sequence = lines[0].split()[0], next(line for line in lines if line.startswith("CSeq"))
            body = sdp if method == "DESCRIBE" else ""
            head = f"RTSP/1.0 200 OK\r\n{sequence}\r\nSession: 1\r\nTransport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n"
            self.wfile.write(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
        shown = 0
        for number, unit in enumerate(self.server.units):
            ends_picture = unit[0] & 31 in (1, 5)
            packet = bytes([128, 96 | ends_picture << 7]) + number.to_bytes(2) + (shown * 3000).to_bytes(4) + b"ssrc"
            self.wfile.write(b"$\0" + (len(packet) + len(unit)).to_bytes(2) + packet + unit)
            shown += ends_picture
            time.sleep(0.001)
        self.rfile.readline()


def test_rtsp_is_read(program):
    options = "-v error -f lavfi -i color=red:s=64x48:d=2 -tune zerolatency -threads 1 -f h264 -"
    video = subprocess.run([program("ffmpeg"), *options.split()], capture_output=True, check=True).stdout
    with socketserver.TCPServer(("127.0.0.1", 0), RtspCamera) as server:
        server.handle_error = lambda *_: None  # The client hangs up in mid-stream.
        server.units = [unit.rstrip(b"\0") for unit in video.split(b"\0\0\1")[1:]]
        threading.Thread(target=server.handle_request, daemon=True).start()
        frames = list(islice(open_source(f"rtsp://127.0.0.1:{server.server_address[1]}/live"), 10))
    assert frames[9].image.mean((0, 1)) == pytest.approx([0, 0, 255], abs=5)


def test_a_wrong_address_is_named_without_its_secrets(serve):
    url = serve(lambda handler: handler.send_error(404)).replace("//", "//admin:hunter2@") + "/video?token=abc"
    with pytest.raises(SourceError, match=r"127\.0\.0\.1:\d+/video .*404") as raised:
        list(Stream(url))
    assert "hunter2" not in str(raised.value) and "abc" not in str(raised.value)


def test_a_server_that_never_answers_is_given_up(monkeypatch):
    monkeypatch.setattr(stream, "_TIMEOUT_S", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(SourceError, match="no answer"):
        list(Stream(f"http://127.0.0.1:{silent.getsockname()[1]}"))


@pytest.mark.parametrize("url", ["ftp://127.0.0.1/clip.mp4", "http://", "http://[::1"])
def test_other_addresses_are_refused(url):
    with pytest.raises(SourceError, match="not a stream's address"):
        open_source(url)
