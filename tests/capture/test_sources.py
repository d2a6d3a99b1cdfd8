import cv2
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from PIL import Image

from barefaced import Arrays, Pictures, SourceError, VideoFile, letterbox, open_source
from fakes import picture, write_clip


def test_a_folder_is_read_in_natural_order_at_each_pictures_size(tmp_path):
    for name, index in (("10.png", 10), ("9.PNG", 9), ("é.png", 11)):
        (tmp_path / name).write_bytes(cv2.imencode(".png", picture(index, index))[1])
    (tmp_path / "._9.png").write_text("a Mac's leavings")
    (tmp_path / "notes.txt").write_text("not a picture")
    frames = list(open_source(tmp_path, fps=10))
    assert [(frame.image.shape[1], frame.time_s) for frame in frames] == [(9, 0), (10, 0.1), (11, 0.2)]


def test_a_photographs_exif_orientation_is_applied(tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(picture()).save(tmp_path / "phone.jpg", exif=exif)
    assert [frame.image.shape for frame in Pictures(tmp_path / "phone.jpg")] == [(64, 48, 3)]


def test_bad_pictures_are_named(tmp_path):
    with pytest.raises(SourceError, match="holds no pictures"):
        open_source(tmp_path)
    (tmp_path / "empty.png").touch()
    with pytest.raises(SourceError, match=r"empty\.png is not a picture"):
        open_source(tmp_path / "empty.png")


def test_a_file_can_be_read_twice_and_needs_no_suffix(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_clip(tmp_path / "clip.mkv", 3).rename("clip")
    source = open_source("clip")
    assert isinstance(source, VideoFile)
    assert len(list(source)) == len(list(source)) == source.frame_count == 3


def test_rotation_is_clockwise_and_comes_before_unmirroring():
    marked = np.zeros((2, 3), np.uint8)
    marked[0, 0] = 1

    def mark(**options):
        return np.argwhere(next(iter(Arrays([marked], **options))).image[..., 0]).tolist()

    assert (mark(rotate=90), mark(mirrored=True), mark(rotate=90, mirrored=True)) == ([[0, 1]], [[0, 2]], [[0, 0]])
    with pytest.raises(SourceError, match="45 degrees"):
        mark(rotate=45)


def test_arrays_are_copied():
    buffer = picture()
    frames = list(Arrays(buffer.fill(level) or buffer for level in range(3)))
    assert [frame.image.max() for frame in frames] == [0, 1, 2]


@pytest.mark.parametrize(
    "array", [np.zeros((4, 4, 3)), np.zeros((4, 4, 4), np.uint8), np.zeros((0, 4), np.uint8), None]
)
def test_other_arrays_are_refused(array):
    with pytest.raises(SourceError, match="Give uint8"):
        list(Arrays([array]))


@given(st.lists(st.integers(1, 200), min_size=4, max_size=4))
def test_a_letterbox_has_the_size_asked_for(sides):
    assert letterbox(picture(0, *sides[:2]), *sides[2:]).shape == (sides[3], sides[2], 3)


@given(st.text(max_size=300).map("no such ".__add__))
@example("no\0such.mp4")
@example("no\0such.png")
@example("no such" * 99 + ".mp4")
def test_any_text_that_names_nothing_is_a_source_error(text):
    with pytest.raises(SourceError):
        open_source(text)


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".bmp", ".tif", ".webp", ".ppm", ".mkv", ".mp4"])
@given(at=st.floats(0, 1), length=st.integers(0, 8), patch=st.binary(max_size=8))
def test_a_damaged_file_is_read_or_refused_in_one_line(tmp_path_factory, suffix, at, length, patch):
    whole = tmp_path_factory.getbasetemp() / f"whole{suffix}"
    if not whole.exists():
        write_clip(whole, 3) if suffix in (".mkv", ".mp4") else cv2.imwrite(str(whole), picture())
    content = whole.read_bytes()
    start = int(at**4 * len(content))  # Mostly in the header.
    (damaged := whole.with_stem("damaged")).write_bytes(content[:start] + patch + content[start + length :])
    try:
        images = [frame.image for frame in open_source(damaged)]
    except SourceError as error:
        assert str(damaged) in str(error) and "\n" not in str(error)
    else:
        assert {(image.dtype.name, image.shape[2]) for image in images} == {("uint8", 3)}
