"""Sound from files and microphones, and its step with the picture."""

import subprocess
import sys
import time
from types import SimpleNamespace

import av
import numpy as np
import pytest

from barefaced import Frame, Monitor, Result, SinkError, SourceError, VideoFile
from barefaced_bridge import AudioFile, Microphone, VideoRecorder
from barefaced_bridge.audio import microphone
from barefaced_bridge.audio.base import RATE, Tape
from barefaced_bridge.webrtc import feed
from fakes import record, result, runtime, wait_until, write_clip


@pytest.fixture(scope="module")
def clapper(program, tmp_path_factory):
    """Six seconds whose timestamps start at 7, with a flash and a beep at the fourth."""
    path = tmp_path_factory.mktemp("clips") / "clapper.mkv"
    video = "color=black:64x48:25:6,drawbox=c=white:t=fill:enable='gte(t,4)'"
    sound = "aevalsrc='0.5*sin(6000*t)*gte(t,4)':s=44100:d=6"
    inputs = ["-f", "lavfi", "-i", video, "-f", "lavfi", "-i", sound]
    codecs = ["-c:v", "ffv1", "-c:a", "flac", "-output_ts_offset", "7"]
    subprocess.run([program("ffmpeg"), "-v", "error", *inputs, *codecs, path], check=True)
    return path


def clap_s(path) -> tuple[float, float, float]:
    """When the picture changes, when the sound starts, and when it ends."""
    with av.open(str(path)) as container:
        levels = [(frame.time, frame.to_ndarray(format="gray").mean()) for frame in container.decode(video=0)]
    with av.open(str(path)) as container:
        resampler = av.AudioResampler("flt", "mono")
        frames = [piece for frame in container.decode(audio=0) for piece in resampler.resample(frame)]
    samples, zero_s = np.concatenate([frame.to_ndarray()[0] for frame in frames]), frames[0].time
    flash_s = next(time_s for time_s, level in levels if abs(level - levels[0][1]) > 100)
    return flash_s, zero_s + (abs(samples) > 0.1).argmax() / RATE, zero_s + len(samples) / RATE


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
async def test_a_recording_keeps_its_sources_sound_in_step(clapper, tmp_path, name):
    source = VideoFile(clapper)
    async with runtime(source, VideoRecorder(tmp_path / name, audio=AudioFile.from_source(source))) as run:
        await run.wait()
    flash_s, beep_s, end_s = clap_s(tmp_path / name)
    assert flash_s == pytest.approx(4, abs=0.002) and beep_s == pytest.approx(4, abs=0.002)
    assert end_s == pytest.approx(6, abs=0.025) and len(list(VideoFile(tmp_path / name))) == 150


@pytest.mark.parametrize("delay_ms", [0, 120])
def test_a_recording_that_starts_late_and_drops_frames_stays_in_step(clapper, tmp_path, delay_ms):
    frames = [frame for frame in VideoFile(clapper) if frame.index >= 75 and not 80 < frame.index < 95]
    recorder = VideoRecorder(tmp_path / "a.mkv", audio=AudioFile(clapper, delay_ms=delay_ms))
    record(recorder, (result(frame.index, frame.image, frame.time_s) for frame in frames), 25)
    assert clap_s(tmp_path / "a.mkv") == pytest.approx((1, 1 + delay_ms / 1000, 3), abs=0.002)


def test_live_sound_is_held_back_as_long_as_the_picture(clapper, monkeypatch):
    clock, heard = SimpleNamespace(perf_counter=lambda: 100.25), []
    monkeypatch.setattr(feed, "time", clock)
    sink = feed.PictureSink(feed.Feed(sound=SimpleNamespace(put=heard.append)), audio := AudioFile(clapper))
    opened, open_tape = [], audio.open
    monkeypatch.setattr(audio, "open", lambda *given: (opened.append(given), open_tape(*given))[1])
    sink.open(Monitor(), 25)
    late = result(time_s=3.9)
    sink.send(Result(Frame(late.image, 3.9, arrived_s=100), late.state, image=late.image))
    wait_until(lambda: opened)
    clock.perf_counter = lambda: 100.55
    wait_until(lambda: sum(map(len, heard)) == 0.3 * RATE)
    sink.close()
    assert (abs(np.concatenate(heard)[:, 0]) > 1000).argmax() / RATE == pytest.approx(0.1, abs=0.002)


def test_a_tape_mends_gaps_and_overlaps_but_not_jitter():
    chunks = iter([(-0.05, 1), (0.06, 2), (0.35, 3), (0.40, 4)])
    tape = Tape(0, lambda _: next(((time_s, np.full((4800, 2), level, np.int16)) for time_s, level in chunks), None))
    assert tape.take(9)[::2400, 0].tolist() == [1, 2, 2, 0, 0, 0, 0, 3, 3, 4]


def test_files_with_no_sound_are_named_and_none_is_overwritten(clapper, tmp_path):
    silent = write_clip(tmp_path / "silent.mkv")
    assert AudioFile.from_source(VideoFile(silent)) is None
    with pytest.raises(SourceError, match="holds no sound"):
        AudioFile(silent)
    with pytest.raises(SourceError, match="No such file"):
        AudioFile(tmp_path / "absent.wav")
    with pytest.raises(SinkError, match="would be overwritten"):
        VideoRecorder(clapper, audio=AudioFile(clapper))


class PortAudio:
    """Stands in for sounddevice, and for the stream that it opens."""

    PortAudioError, latency, failure, listening = OSError, 0.01, None, False

    def query_devices(self):
        names = {"Speakers": 0, "Webcam": 1, "Index HMD": 2}
        return [{"index": i, "name": name, "max_input_channels": names[name]} for i, name in enumerate(names)]

    def InputStream(self, rate, block, device, *_, callback):
        if self.failure:
            raise OSError(self.failure)
        self.device, self.callback = device, callback
        return self

    def start(self):
        self.listening = True

    def close(self):
        self.listening = False


@pytest.fixture
def portaudio(monkeypatch):
    monkeypatch.setitem(sys.modules, "sounddevice", fake := PortAudio())
    return fake


def test_a_microphone_listens_only_while_open_and_late_callbacks_leave_no_gap(portaudio, monkeypatch):
    monkeypatch.setattr(microphone, "time", clock := SimpleNamespace(perf_counter=lambda: 5))
    chosen = Microphone("index")
    assert not portaudio.listening
    with chosen.open(5, Monitor()) as tape:
        assert portaudio.listening and portaudio.device == 2
        for level, now_s in enumerate([5.11, 5.12, 5.3, 5.3], 1):
            clock.perf_counter = lambda now_s=now_s: now_s
            portaudio.callback(np.full((480, 1), level, np.int16), 480, None, None)
        assert tape.take(6)[::480, 1].tolist() == [0] * 10 + [1, 2, 3, 4]
    assert not portaudio.listening


def test_a_microphone_that_fails_leaves_silence_and_says_so(portaudio):
    with pytest.raises(SourceError, match=r"Choose from 1 \(Webcam\), 2 \(Index HMD\)"):
        Microphone("Speakers")
    portaudio.failure, told, now_s = "Device unavailable", [], time.perf_counter()
    with Microphone(1).open(now_s, Monitor(lambda message, _: told.append(message))) as tape:
        assert np.array_equal(tape.take(now_s + 1), np.zeros((RATE, 2)))
    assert len(told) == 1 and "Device unavailable" in told[0]
