"""A small file may describe a picture of gigabytes. It is refused before any of that is asked for."""

import struct
import subprocess
import sys
import zlib

import pytest

LIMIT_MB = 250
READ = """
import sys, barefaced
for name in sys.argv[1:]:
    try:
        print(len(list(barefaced.open_source(name))))
    except barefaced.SourceError as error:
        print(error)
print(next(int(line.split()[1]) >> 10 for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


def black_png(side: int) -> bytes:
    chunks = [
        b"IHDR" + struct.pack(">IIB4x", side, side, 1),
        b"IDAT" + zlib.compress(bytes((1 + side // 8) * side), 1),
        b"IEND",
    ]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_huge_pictures_and_videos_are_refused_in_little_memory(tmp_path, program):
    for name, side in (("1.png", 64), ("2.png", 12000), ("3.png", 16000), ("no-suffix", 12000)):
        (tmp_path / name).write_bytes(black_png(side))
    for source, name in (("2.png", "huge.mkv"), ("%d.png", "growing.mkv")):
        subprocess.run([program("ffmpeg"), "-v", "error", "-i", source, "-c", "copy", name], cwd=tmp_path, check=True)
    names = ["2.png", "3.png", "no-suffix", "huge.mkv", "growing.mkv"]
    done = subprocess.run([sys.executable, "-c", READ, *names], cwd=tmp_path, capture_output=True, text=True)
    *lines, peak_mb = done.stdout.splitlines()
    assert [line.split(",")[0] for line in lines] == [f"{name} is too large" for name in names]
    assert (int(peak_mb) < LIMIT_MB, done.stderr) == (True, "")
