"""Times Barefaced beside MediaPipe's Face Landmarker, on the same frames in the same run.

    python tools/benchmark_speed.py PEER_PYTHON [PART...]

PEER_PYTHON is the interpreter of an environment with `mediapipe` and `av` in it; it is run with no network. The parts
are bare, worn, sizes, live, camera, start and enrol. Run it on Linux, on a quiet machine.
"""

import asyncio
import gc
import json
import socket
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import chain, cycle, islice
from pathlib import Path

import cv2
import pyvirtualcam

from barefaced import Arrays, ExpressionEstimator, FaceState, FaceTracker, Monitor, Profile, Result, Runtime, VideoFile
from barefaced_bridge import LiveLink, VideoRecorder, VirtualCamera
from corpus import DATA, SHARED, video_frames

SCENES, ROUNDS = DATA / "scenes", 5
BAREFACED = [sys.executable, "-m", "barefaced_bridge"]
# A child's peak memory starts at its parent's, so a small parent does the measuring.
TIMER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


class Bench:
    def __init__(self, peer, folder):
        self.peer_python, self.folder = peer, folder
        self.udp = socket.socket(type=socket.SOCK_DGRAM)
        self.udp.bind(("127.0.0.1", 0))
        self.livelink = ["--livelink", f"127.0.0.1:{self.udp.getsockname()[1]}"]

    def peer_ms(self, video):
        script, bundle = Path(__file__).with_name("peer_speed.py"), SHARED / "models" / "face_landmarker.task"
        command = ["unshare", "-n", self.peer_python, script, bundle, video]
        return float(subprocess.run(command, capture_output=True, check=True).stdout)

    def command(self, *arguments):
        """Seconds on the clock, and the most megabytes."""
        command = [sys.executable, "-S", "-c", TIMER, *BAREFACED, *map(str, arguments)]
        return map(float, subprocess.run(command, capture_output=True, check=True).stdout.split()[-2:])

    def run(self, *arguments):
        _, megabytes = self.command("run", *arguments, "--stats", self.folder / "stats.json")
        return json.loads((self.folder / "stats.json").read_text()) | {"megabytes": megabytes}

    def profile(self, scene):
        if not (path := self.folder / f"{scene}.face").exists():
            self.command("enrol", SCENES / scene / "enrol.mp4", "-o", path)
        return ["--profile", path]

    def clip(self, name, source, count=300, fps=30, change=lambda image: image):
        """The source, played to and fro."""
        path, images = self.folder / f"{name}.mp4", [change(image) for image in islice(video_frames(source), count)]
        video = VideoRecorder(path)
        video.open(Monitor(), fps)
        for frame in Arrays(islice(cycle(chain(images, reversed(images))), count), fps=fps):
            video.send(Result(frame, FaceState(frame.time_s), image=frame.image))
        video.close()
        return path

    def eyes(self, scene, **options):
        def vga(image):
            return cv2.copyMakeBorder(cv2.resize(image, (480, 480)), 0, 0, 80, 80, cv2.BORDER_REPLICATE)

        left, right = (self.clip(s, SCENES / scene / f"eye_{s}.mp4", change=vga, **options) for s in ("left", "right"))
        return ["--eye-left", left, "--eye-right", right]


def in_rounds(measure):
    """The median of each figure over several rounds, since other machines' work disturbs even an idle virtual one."""
    rounds = [measure() for _ in range(ROUNDS)]
    figures = {name: sorted(each[name] for each in rounds) for name in rounds[0]}
    return "; ".join(f"{name} {v[ROUNDS // 2]:.3g} ({v[0]:.3g} to {v[-1]:.3g})" for name, v in figures.items())


def bare(bench):
    def measure(video):
        frames, tracker, estimator = list(islice(VideoFile(video), 150)), FaceTracker(), ExpressionEstimator()
        began = time.perf_counter()
        for frame in frames:
            estimator.estimate(frame, tracker.track(frame))
        sdk, peer = (time.perf_counter() - began) / len(frames) * 1000, bench.peer_ms(video)
        stats = bench.run(video, "--csv", bench.folder / "out.csv")
        return {"SDK ms": sdk, "SDK/peer": sdk / peer} | beside(peer, stats)

    for name in ("p02b", "p03", "p04a", "p06", "p07"):
        print(f"bare {name}:", in_rounds(partial(measure, DATA / "faces" / f"{name}.mp4")))


def beside(peer_ms, stats):
    own_ms, process_ms = stats["compute_ms"]["mean"], stats["process_ms_per_frame"]
    return {"peer ms": peer_ms, "run ms": own_ms, "run/peer": own_ms / peer_ms, "process ms": process_ms}


def worn(bench):
    def measure(scene, *inputs):
        outputs = ["--out", bench.folder / "out.mp4", "--csv", bench.folder / "out.csv"]
        stats = bench.run(*inputs, *bench.profile(scene), *outputs)
        stages = {stage: stats[f"{stage}_ms"]["mean"] for stage in ("tracking", "expression", "synthesis")}
        return beside(bench.peer_ms(SCENES / scene / "truth.mp4"), stats) | stages | {"MB": stats["megabytes"]}

    for scene in ("s3", "s5"):
        video = bench.clip("face", SCENES / scene / "face.mp4")
        for label, eyes in (("face camera", []), ("eye cameras", bench.eyes(scene))):
            print(f"worn {scene}, {label}:", in_rounds(partial(measure, scene, video, *eyes)))


def sizes(bench):
    for width, height in ((800, 720), (1920, 1080), (3840, 2160)):

        def padded(image, width=width, height=height):
            return cv2.copyMakeBorder(image, height - 720, 0, 0, width - 800, cv2.BORDER_REPLICATE)

        video = bench.clip("padded", SCENES / "s5" / "face.mp4", 60, change=padded)
        stats = bench.run(video, *bench.profile("s5"), "--out", bench.folder / "out.mp4")
        print(f"the same face in {width}x{height}: median {stats['compute_ms']['p50']:.1f} ms")


def live(bench):
    def measure(*inputs):
        stats = bench.run(*inputs, *bench.profile("s3"), *bench.livelink, "--out", bench.folder / "out.mp4")
        curves = next(times for sink, times in stats["sink_latency_ms"].items() if "Link" in sink)
        delays = {"p99 to Live Link": curves["p99"], "p99 to the picture": stats["latency_ms"]["p99"]}
        work = {"stages ms": stats["compute_ms"]["mean"], "process ms": stats["process_ms_per_frame"]}
        return {"dropped": stats["dropped"], **delays, **work, "MB": stats["megabytes"]}

    for fps, with_eyes in ((30, False), (30, True), (60, False)):
        video = bench.clip("face", SCENES / "s3" / "face.mp4", 10 * fps, fps)
        eyes = bench.eyes("s3", count=10 * fps, fps=fps) if with_eyes else []
        print(f"live 1280x960 at {fps} fps{', eye cameras' * with_eyes}:", in_rounds(partial(measure, video, *eyes)))


class Driver:
    """Stands in for v4l2loopback: it converts each picture, as pyvirtualcam does for that, and then drops it."""

    def __init__(self, *, width, height, **_):
        self.shape = height, width, 3

    def send(self, frame):
        cv2.cvtColor(frame.reshape(self.shape), cv2.COLOR_BGR2YUV_I420)

    def device(self):
        return "A stand-in"

    def close(self):
        pass


def camera(bench):
    """Through the SDK: 60 fps into a virtual camera and Live Link."""

    async def play(scene, video):
        sinks = [VirtualCamera(1280, 960, 60), LiveLink(bench.udp.getsockname()[1])]
        async with Runtime(VideoFile(video), profile=Profile.load(bench.profile(scene)[1]), sinks=sinks) as runtime:
            gc.freeze()  # As the commands do.
            await runtime.wait()
        stats = runtime.stats
        delays = {f"p99 to {type(sink).__name__}": stats.sink_latency_ms[str(sink)].p99 for sink in sinks}
        work = {"stages ms": stats.compute_ms.mean, "process ms": stats.process_ms_per_frame}
        return {"dropped": stats.dropped, **delays, **work}

    def measure(*given):
        return asyncio.run(play(*given))

    pyvirtualcam.camera.BACKENDS = {"stand-in": Driver}
    for scene in ("s3", "s5"):
        video = bench.clip("face", SCENES / scene / "face.mp4", 600, 60)
        print(f"SDK {scene} at 60 fps:", in_rounds(partial(measure, scene, video)))


def start(bench):
    def launch_s(video, *arguments):
        with socket.socket(type=socket.SOCK_DGRAM) as udp:
            udp.bind(("127.0.0.1", 0))
            udp.settimeout(120)
            outputs = ["--livelink", f"127.0.0.1:{udp.getsockname()[1]}", "--out", bench.folder / "out.mp4"]
            command, began = [*BAREFACED, "run", SCENES / "s5" / video, *arguments, *outputs], time.perf_counter()
            with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
                udp.recv(2000)
                seconds = time.perf_counter() - began
                process.terminate()
        return seconds

    def measure():
        launches = {"bare": launch_s("truth.mp4"), "worn": launch_s("face.mp4", *bench.profile("s5"))}
        return {"--help": next(bench.command("--help"))} | launches

    print("seconds to the first output:", in_rounds(measure))


def enrol(bench):
    for seconds in (30, 300):
        video, profile = bench.clip("long", DATA / "faces" / "p03.mp4", 30 * seconds), bench.folder / "long.face"
        clock_s, megabytes = bench.command("enrol", video, "-o", profile)
        print(
            f"enrol {seconds} s of 720p: {clock_s:.1f} s, {megabytes:.0f} MB;",
            f"profile {profile.stat().st_size / 1e6:.0f} MB",
        )


def main(peer, *names):
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(peer, Path(folder))
        for part in (bare, worn, sizes, live, camera, start, enrol):
            if part.__name__ in names or not names:
                part(bench)
                sys.stdout.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
