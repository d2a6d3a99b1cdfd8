"""Video as people have it, made by the ffmpeg program."""

import subprocess

import av
import cv2
import numpy as np
import pytest

from barefaced import SourceError, VideoFile
from barefaced.capture.convert import PYAV
from fakes import picture, write_clip

QUARTERS = np.array([[[40, 60, 200], [60, 180, 50]], [[190, 70, 40], [120, 150, 200]]], np.uint8)


def quarters(image: np.ndarray) -> np.ndarray:
    height, width = image.shape[:2]
    return image[height // 4 :: height // 2 + 1, width // 4 :: width // 2 + 1].astype(int)


@pytest.fixture
def ffmpeg(program):
    return lambda *words: subprocess.run([program("ffmpeg"), "-v", "error", *map(str, words)], check=True)


@pytest.fixture
def make(tmp_path, ffmpeg):
    """Encodes 25 frames a second of four coloured quarters, 96x64."""
    cv2.imwrite(str(tmp_path / "card.png"), QUARTERS.repeat(32, 0).repeat(48, 1))

    def encode(name: str, options: str, frames: int = 10):
        ffmpeg("-loop", 1, "-i", tmp_path / "card.png", "-frames:v", frames, *options.split(), tmp_path / name)
        return tmp_path / name

    return encode


def tagged(matrix: str, tag: str, span: str) -> str:
    return f"-vf scale=out_color_matrix={matrix}:out_range={span},format=yuv420p -colorspace {tag} -color_range {span}"


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("untagged.mp4", "-pix_fmt yuv420p"),
        ("601.mp4", tagged("bt601", "smpte170m", "tv")),
        ("601-full.mp4", tagged("bt601", "smpte170m", "pc")),
        ("709.mp4", tagged("bt709", "bt709", "tv")),
        ("709-full.mp4", tagged("bt709", "bt709", "pc")),
        ("709-full.webm", tagged("bt709", "bt709", "pc") + " -c:v libvpx-vp9 -deadline realtime"),
        ("709-interlaced.mp4", tagged("bt709", "bt709", "tv") + " -flags +ildct+ilme"),
        ("ten-bit.mov", "-c:v libx265 -pix_fmt yuv420p10le -x265-params log-level=none"),
        ("browser.webm", "-c:v libvpx -pix_fmt yuv420p -live 1"),
        ("odd.mkv", "-c:v ffv1 -pix_fmt yuv420p -s 97x65"),
        ("motion-jpeg.avi", "-c:v mjpeg -q:v 2"),
        ("late-start.ts", "-c:v libx264 -pix_fmt yuv420p"),
        ("bare.h264", "-pix_fmt yuv420p"),
    ],
)
def test_colours_and_times_survive(make, name, options):
    frames = list(VideoFile(make(name, options)))
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(10) / 25)
    assert frames[-1].image.flags.c_contiguous
    assert abs(quarters(frames[-1].image) - QUARTERS).max() <= 5


def test_grey_comes_as_three_channels(make):
    image = next(iter(VideoFile(make("grey.mkv", "-c:v ffv1 -pix_fmt gray")))).image
    assert abs(quarters(image) - cv2.cvtColor(QUARTERS, cv2.COLOR_BGR2GRAY)[..., None]).max() <= 2
    assert image.shape == (64, 96, 3)


@pytest.mark.parametrize(
    "matrix",
    [(0, 1, -1, 0), (-1, 0, 0, -1), (0, -1, 1, 0), (-1, 0, 0, 1), (1, 0, 0, -1), (0, 1, 1, 0), (0, -1, -1, 0)],
)
def test_a_tag_that_turns_or_mirrors_is_applied_as_ffmpeg_applies_it(make, ffmpeg, tmp_path, matrix):
    data = bytearray(make("phone.mp4", "-pix_fmt yuv420p").read_bytes())
    matrix_at = data.index(b"tkhd") + 44
    data[matrix_at : matrix_at + 20] = (np.insert(matrix, 2, 0) << 16).astype(">i4").tobytes()
    (tmp_path / "phone.mp4").write_bytes(data)
    ffmpeg("-i", tmp_path / "phone.mp4", "-frames:v", 1, tmp_path / "shown.png")
    image, shown = next(iter(VideoFile(tmp_path / "phone.mp4"))).image, cv2.imread(str(tmp_path / "shown.png"))
    assert image.shape == shown.shape
    assert abs(quarters(image) - quarters(shown)).max() <= 4 < abs(quarters(image) - QUARTERS).max()


def test_a_variable_rate_keeps_its_times(make):
    path = make("variable.mp4", "-vf setpts=N*N -vsync vfr -bf 0 -pix_fmt yuv420p")
    assert [frame.time_s for frame in VideoFile(path)] == pytest.approx(np.arange(10) ** 2 / 25)


@pytest.mark.parametrize("scan", ["", "-flags +ildct+ilme"])
def test_joined_recordings_keep_one_clock_and_one_size(make, tmp_path, scan):
    shapes = "scale=96:64", "scale=48:64,setsar=2", "scale=192:128"
    parts = [make(f"{n}.ts", f"-c:v libx264 -pix_fmt yuv420p -vf {shape} {scan}") for n, shape in enumerate(shapes)]
    (tmp_path / "joined.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    frames = list(VideoFile(tmp_path / "joined.ts"))
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(30) / 25)
    assert {frame.image.shape for frame in frames} == {(64, 96, 3)}
    assert max(abs(frame.image[::63, ::95].astype(int) - QUARTERS).max() for frame in frames) <= 8


@pytest.mark.skipif(PYAV < 17, reason="older releases cannot convert transfer curves")
@pytest.mark.parametrize("curve", ["arib-std-b67", "smpte2084"])
def test_skin_in_hdr_comes_in_its_ordinary_colour(make, curve):
    to_hdr = f"zscale=tin=bt709:pin=bt709:min=gbr:rin=full:t={curve}:p=bt2020:m=bt2020nc:r=tv:npl=203"
    tags = f"-color_trc {curve} -color_primaries bt2020 -colorspace bt2020nc"
    display = "master-display=G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,1)"
    codec = f"-c:v libx265 -crf 5 -x265-params log-level=none:{display}"
    path = make("hdr.mov", f"-vf format=gbrp,{to_hdr},format=yuv420p10le {codec} {tags}", 1)
    assert abs(quarters(next(iter(VideoFile(path))).image) - QUARTERS)[1, 1].max() <= 6


def test_combing_is_removed(ffmpeg, tmp_path):
    options = "-vf format=gray,geq=lum='255*gt(X,N*8)',tinterlace=interleave_top,setfield=tff -flags +ildct+ilme -crf 5"
    ffmpeg("-f", "lavfi", "-i", "color=s=96x64:d=0.4", *options.split(), "-pix_fmt", "yuv420p", tmp_path / "tv.mp4")
    middle = list(VideoFile(tmp_path / "tv.mp4"))[2].image.astype(int)
    assert abs(np.diff(middle, axis=0)).mean() < 3  # Combed, it is 21.


def test_a_title_in_an_old_encoding_does_no_harm(make):
    path = make("old.avi", "-c:v mjpeg -metadata title=cafX")
    path.write_bytes(path.read_bytes().replace(b"cafX", b"caf\xe9"))
    assert len(list(VideoFile(path))) == 10


def test_untagged_video_has_exactly_pyavs_colours(make):
    with av.open(path := make("plain.mp4", "-vf noise=alls=40 -pix_fmt yuv420p")) as container:
        expected = next(container.decode(video=0)).to_ndarray(format="bgr24")
    assert np.array_equal(next(iter(VideoFile(path))).image, expected)


def test_wide_pixels_become_square(make):
    assert next(iter(VideoFile(make("hdv.mp4", "-vf setsar=4/3 -pix_fmt yuv420p")))).image.shape == (64, 128, 3)


def test_neither_a_trim_nor_longer_sound_is_taken_for_damage(make, ffmpeg, tmp_path):
    whole = make("whole.mp4", "-pix_fmt yuv420p", 50)
    ffmpeg("-ss", 1, "-i", whole, "-c", "copy", tmp_path / "trimmed.mp4")
    ffmpeg("-i", whole, "-f", "lavfi", "-i", "sine=d=5", "-c:v", "copy", tmp_path / "sound.mkv")
    assert [len(list(VideoFile(tmp_path / name))) for name in ("trimmed.mp4", "sound.mkv")] == [25, 50]


@pytest.mark.parametrize("name", ["my clip.mkv", "café 100%d.mkv", "顔 клип.mkv"])
def test_any_name_will_do(tmp_path, name):
    assert np.array_equal(next(iter(VideoFile(write_clip(tmp_path / name, 1)))).image, picture(0))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("absent.mp4", None, "does not exist"),
        ("empty.mp4", b"", "is empty"),
        ("page.mp4", b"<html>Sign in</html>" * 50, "not a video"),
        ("notes.txt", b"Some words on a line.\n" * 500, "no video|not a video"),
    ],
)
def test_what_is_not_a_video_is_refused_at_once(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(SourceError, match=f"{name} .*({cause})"):
        VideoFile(tmp_path / name)


def test_sound_alone_is_refused(ffmpeg, tmp_path):
    ffmpeg("-f", "lavfi", "-i", "sine=d=0.1", tmp_path / "voice.wav")
    with pytest.raises(SourceError, match="no video"):
        VideoFile(tmp_path / "voice.wav")


@pytest.mark.parametrize(
    ("name", "options"), [("a.mp4", ""), ("b.mp4", "-movflags faststart"), ("c.mkv", ""), ("d.avi", "-c:v mjpeg")]
)
def test_a_file_cut_short_is_named(make, name, options):
    path = make(name, f"-vf noise=alls=40:allf=t {options}", 60)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(SourceError, match="cut short"):
        list(VideoFile(path))


def test_a_spoilt_frame_costs_only_itself_and_is_named_at_the_end(make):
    data = bytearray((path := make("glitch.avi", "-c:v mjpeg")).read_bytes())
    start = data.index(b"\xff\xd8", data.index(b"movi") + 1500)
    end = data.index(b"\xff\xd9", start)
    data[start:end] = bytes(end - start)
    path.write_bytes(data)
    frames = []
    with pytest.raises(SourceError, match="damaged or cut short after 9 frames"):
        frames.extend(VideoFile(path))
    assert frames[-1].time_s == pytest.approx(9 / 25)


def test_a_playlist_cannot_reach_the_network(tmp_path, serve):
    requests = []
    url = serve(lambda handler: requests.append(handler.path))
    (tmp_path / "list.m3u8").write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}/a.ts\n#EXT-X-ENDLIST\n")
    with pytest.raises(SourceError):
        VideoFile(tmp_path / "list.m3u8")
    assert not requests
