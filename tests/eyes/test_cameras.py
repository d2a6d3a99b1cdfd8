import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from barefaced import Arrays, EyeCameras, Mount, MountMemory, SerialCamera, Side, SourceError, open_eye_source
from barefaced.capture.eye_timeline import STALE_S, EyeTimeline, Shot


@given(st.floats(5, 200), st.floats(5, 120), st.floats(-0.1, 0.1))
def test_the_nearest_picture_is_paired_and_none_is_lost_or_repeated_as_skipped(eye_fps, face_fps, start_s):
    times_s = start_s + np.arange(int(eye_fps)) / eye_fps
    timeline, handed = EyeTimeline(), []
    for time_s in times_s:
        timeline.add(Shot(time_s, []))
    for time_s in np.arange(0, 0.8, 1 / face_fps):
        *skipped, nearest = timeline.at(time_s)
        assert abs(nearest.time_s - time_s) == pytest.approx(np.abs(times_s - time_s).min())
        handed += [shot.time_s for shot in skipped] + ([] if nearest.time_s in handed else [nearest.time_s])
    assert handed == sorted(set(handed))
    assert eye_fps / face_fps > 32 or handed == list(times_s[: len(handed)])


def test_a_stale_picture_is_not_paired():
    timeline = EyeTimeline()
    timeline.add(Shot(1, []))
    assert [len(timeline.at(time_s)) for time_s in (0, 1, 1 + 2 * STALE_S)] == [0, 1, 0]


@pytest.mark.parametrize("text", ["openiristracker.local", "127.0.0.1:81/stream"])
def test_a_bare_host_is_an_address(text):
    assert str(open_eye_source(text)) == f"http://{text}"


def test_cameras_that_cannot_go_together_are_refused():
    with pytest.raises(SourceError, match="named for both eyes"):
        EyeCameras(SerialCamera("COM3"), SerialCamera("COM3"))
    with pytest.raises(SourceError, match="or else one side-by-side"):
        EyeCameras(SerialCamera("COM3"), side_by_side=SerialCamera("COM4"))
    with pytest.raises(TypeError, match="open_eye_source"):
        EyeCameras("COM3")


def test_a_live_cameras_mount_is_remembered_until_it_is_forgotten(tmp_path):
    def cameras(source, **mounts):
        return EyeCameras(source, memory=MountMemory(tmp_path / "new" / "mounts.json"), **mounts)

    cameras(SerialCamera("COM3"), left_mount=Mount(180, True))
    cameras(Arrays([]), left_mount=Mount(90))
    assert cameras(SerialCamera("COM3")).mount(Side.LEFT) == Mount(180, True)
    assert cameras(SerialCamera("COM4")).mount(Side.LEFT) is None
    assert cameras(Arrays([])).mount(Side.LEFT) is None
    cameras(SerialCamera("COM3")).remember(Side.LEFT, None)
    assert cameras(SerialCamera("COM3")).mount(Side.LEFT) is None


@pytest.mark.parametrize("data", [b"", b"\xff{", b"[]", b'{"version": 2, "mounts": {}}'])
def test_an_unreadable_memory_is_named_and_left_alone(tmp_path, caplog, data):
    (path := tmp_path / "mounts.json").write_bytes(data)
    MountMemory(path).put("left: COM3", Mount())
    assert "damaged or from a newer" in caplog.text and path.read_bytes() == data
