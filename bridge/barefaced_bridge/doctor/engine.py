"""The files that a run loads, and how fast this machine runs it."""

import statistics
import time
from collections.abc import Iterator
from itertools import islice

import barefaced
from barefaced import Arrays, BarefacedError, Frame, Models
from barefaced_bridge import Settings
from barefaced_bridge.doctor.finding import Finding

_FRAMES, _WARM_UP = 30, 6


def check_files(settings: Settings) -> Iterator[Finding]:
    if settings.profile is None:
        yield Finding("Profile", "note", "None is chosen. To remove a headset, enrol in `barefaced studio`.")
    for subject, path, kind in (
        ("Profile", settings.profile, "Profile"),
        ("Rig", settings.rig, "Rig"),
        ("Trained model", settings.model, "TrainedModel"),
    ):
        try:
            if path:
                getattr(barefaced, kind).load(path)
                yield Finding(subject, "ok", f"{path} loads.")
        except BarefacedError as error:
            yield Finding(subject, "fault", str(error))


def check_models_and_speed(settings: Settings) -> Iterator[Finding]:
    try:
        models = barefaced.load_models()
    except BarefacedError as error:
        yield Finding("Models", "fault", str(error))
        return
    if models.generation == "bundle":
        yield Finding("Models", "ok", "MediaPipe's Face Landmarker bundle.")
    else:
        text = "MediaPipe's older networks, which follow brows and mouth less well. Run `barefaced models --upgrade`."
        yield Finding("Models", "note", text)
    yield judge_speed(_work_ms(models), settings.input.fps)


def judge_speed(work_ms: float, fps: float) -> Finding:
    text = f"Removing a headset from a 640x480 test picture takes {work_ms:.0f} ms a frame"
    if work_ms <= 1000 / fps:
        return Finding("Speed", "ok", f"{text}, which is enough for {fps:g} fps.")
    fix = "Close busy programs, plug a laptop in, or lower input.fps in the settings."
    return Finding("Speed", "note", f"{text}, so frames will be dropped at {fps:g} fps. {fix}")


def _work_ms(models: Models) -> float:
    """Tracking, expression and synthesis in turn, on the demo's portrait under a simulated headset."""
    images = list(islice(barefaced.animate(barefaced.astronaut(), models=models), _FRAMES))
    profile = barefaced.enrol(Arrays(images[::3]), models=models).profile
    headset, tracker = barefaced.SimulatedHeadset(models=models), barefaced.FaceTracker(profile, models=models)
    estimator, restorer = barefaced.ExpressionEstimator(profile), barefaced.Restorer(profile)
    times_s = []
    for frame in [Frame(headset.draw(image), index / 30, index) for index, image in enumerate(images)]:
        started_s = time.perf_counter()
        state = tracker.track(frame)
        estimator.estimate(frame, state)
        restorer.restore(frame, state)
        times_s.append(time.perf_counter() - started_s)
    return 1000 * statistics.median(times_s[_WARM_UP:])
