import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from barefaced.expression.errors import DatasetError
from barefaced.expression.training.labels import read_disfa_file, read_table
from barefaced.expression.training.layouts import find_clips

CLEAN = "frame,AU01,AU12\n0,0,2.5\n1,5,0\n"
READ = {"AU01": {0: 0, 1: 1}, "AU12": {0: 0.5, 1: 0}}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("labels") / "take.csv"

    def save(content, encoding="utf-8"):
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        ("sep=;\nFrame;AU1;au12;Note\n0;0;2,5;née\n1;5;0;\n;;;\n", "cp1252"),
        ('Take 3,,\n\n"AU12_r", "frame", "AU 1",\n"2,50", 0.0, 0,\n\n0, 1.0, 5.0E+00,', "utf-8"),
    ],
)
def test_a_spreadsheets_file_reads_as_the_clean_one(saved, text, encoding):
    assert read_table(saved(text, encoding)) == READ


@given(
    st.lists(st.integers(0, 50), min_size=1, max_size=20),
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ",")]),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_both_layouts_read_back_what_was_written(saved, tenths, marks, newline, encoding):
    lines = [f"{frame}{marks[0]}{value // 10}{marks[1]}{value % 10}" for frame, value in enumerate(tenths, 1)]
    expected = pytest.approx({frame: value / 50 for frame, value in enumerate(tenths)})
    assert read_disfa_file(saved(newline.join(lines), encoding)) == expected
    assert read_table(saved(newline.join([f"frame{marks[0]}AU4", *lines]), encoding), 5, 1)["AU04"] == expected


@given(st.binary(max_size=40) | st.text('0123456789,;.\t\n"e-AU', max_size=40).map(str.encode))
def test_any_content_gives_intensities_or_one_line_that_names_the_file(saved, junk):
    for reader, start in ((read_disfa_file, b""), (lambda path: read_table(path)["AU01"], b"frame,AU01\n0,2\n")):
        try:
            values = reader(saved(start + junk)).values()
        except DatasetError as error:
            assert "take.csv" in str(error) and "\n" not in str(error)
        else:
            assert all(0 <= value <= 1 or math.isnan(value) for value in values)


def test_blank_cells_are_unlabelled_and_thousands_may_be_grouped(saved):
    read = read_table(saved("frame;AU01\n0;\n1.000;0,25\n1,001;1\n1.002E+03;0\n"), scale=1)["AU01"]
    assert math.isnan(read.pop(0)) and read == {1000: 0.25, 1001: 1, 1002: 0}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header"),
        ("frame,AU01\n", "no labels"),
        ("frame,AU99\n0,1", "AU99 is not a known action unit"),
        ("frame,AU1,AU01\n0,1,1", "two columns"),
        ("frame,AU01\n0,1\n0,2", "line 3: frame 0 is labelled twice"),
        ("frame,AU01\n0,9", "line 2: '9' is not an intensity from 0 to 5"),
        ("frame,AU01\n0.5,1", "line 2: '0.5' is not a frame"),
        ("frame,AU01\n0,2,5", "line 2: more values"),
        ("frame,AU01\n1,2", "--first-frame"),
        ("frame,AU01\n0,0.8", "--scale"),
    ],
)
def test_a_wrong_or_ambiguous_file_is_named(saved, text, message):
    with pytest.raises(DatasetError, match=f"take.csv.*{message}"):
        read_table(saved(text))


def test_a_plain_folder_has_a_subject_for_each_subfolder_and_loose_video(tmp_path, caplog):
    for name in ("ada/one", "ada/two", "bo"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.csv").write_text(CLEAN)
        (tmp_path / f"{name}.MOV").touch()
    for litter in ("._bo.csv", "~$bo.csv", "spare.mp4"):
        (tmp_path / litter).touch()
    clips = find_clips(tmp_path)
    assert [(clip.subject, clip.labels) for clip in clips] == [("ada", READ), ("ada", READ), ("bo", READ)]
    assert "spare.mp4 has no labels" in caplog.text
    clips[2].check_length(3)
    with pytest.raises(DatasetError, match=r"bo\.csv covers 2 frames, but .*bo\.MOV has 4"):
        clips[2].check_length(4)
    (tmp_path / "bo.MOV").unlink()
    with pytest.raises(DatasetError, match=r"bo\.csv needs one video"):
        find_clips(tmp_path)


@pytest.mark.parametrize(
    ("name", "message"),
    [("SN001_au1.txt", r"LeftVideoSN001_comp\.avi is missing"), ("SN001_au3.txt", r"au3\.txt: au3 is not a known")],
)
def test_what_is_wrong_in_disfas_layout_is_named(tmp_path, name, message):
    (folder := tmp_path / "ActionUnit_Labels/SN001").mkdir(parents=True)
    (folder / name).write_text("1,0\n")
    with pytest.raises(DatasetError, match=message):
        find_clips(tmp_path)
