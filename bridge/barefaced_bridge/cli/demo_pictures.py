"""The whole product with no hardware: enrols a bare face, draws a headset on it, and takes the headset off again."""

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

import cv2
import numpy as np

import barefaced
from barefaced import Capture, Expression, Frame, Image, Models, Profile

_LONGEST_S, _LONGEST_SIDE, _PANEL = 12.0, 960, 360
_BARS = ("JawOpen", "MouthSmileLeft", "MouthPucker", "EyeBlinkLeft", "EyeLookOutLeft", "BrowInnerUp", "HeadYaw")
_INK, _ACCENT = (235, 235, 235), (120, 200, 70)


def rehearsal(source: Capture | None, models: Models) -> tuple[list[Frame], list[Frame]]:
    """Frames to enrol from, and other frames to show. A still picture is animated; no source means the astronaut."""
    frames = [] if source is None else [_shrunk(f) for f in takewhile(lambda f: f.time_s < _LONGEST_S, source)]
    if len(frames) > 1:
        half = len(frames) // 2
        return frames[:half], frames[half:]
    portrait = frames[0].image if frames else barefaced.astronaut()
    first, second = (barefaced.Arrays(barefaced.animate(portrait, seed=seed, models=models)) for seed in (1, 2))
    return list(islice(first, 0, None, 2)), list(second)


def comparisons(frames: Sequence[Frame], profile: Profile, models: Models) -> Iterator[tuple[Frame, Image]]:
    """Side by side for each frame: worn, restored, the original, and the expression read from the worn one."""
    headset, tracker = barefaced.SimulatedHeadset(models=models), barefaced.FaceTracker(profile, models=models)
    # A portrait or a short clip may never show the face at rest, so the estimator finds that for itself.
    estimator, restorer = barefaced.ExpressionEstimator(), barefaced.Restorer(profile)
    height, width = frames[0].image.shape[:2]
    side, centre = float(min(height, width)), np.array([width, height]) / 2
    for index, frame in enumerate(frames):
        worn = Frame(headset.draw(frame.image), frame.time_s - frames[0].time_s, index)
        state = tracker.track(worn)
        if index == 0 and state.pose:
            side, centre = min(side, 380 * state.pose.px_per_mm), state.pose.origin_px
        left, top = np.clip(centre - side / 2, 0, [width - side, height - side]).astype(int)
        pictures = {"Worn": worn.image, "Restored": restorer.restore(worn, state), "Original": frame.image}
        panels = [
            _panel(image[top : top + int(side), left : left + int(side)], name) for name, image in pictures.items()
        ]
        yield worn, np.hstack([*panels, _bars(estimator.estimate(worn, state))])


def _shrunk(frame: Frame) -> Frame:
    zoom = min(_LONGEST_SIDE / max(frame.image.shape), 1)
    return Frame(cv2.resize(frame.image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA), frame.time_s)


def _write(image: Image, text: str, x: int, y: int) -> None:
    cv2.putText(image, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.5, _INK, 1, cv2.LINE_AA)


def _panel(image: Image, name: str) -> Image:
    panel: Image = cv2.resize(image, (_PANEL, _PANEL), interpolation=cv2.INTER_AREA)
    panel[-28:] //= 3
    _write(panel, name, 10, _PANEL - 9)
    return panel


def _bars(expression: Expression) -> Image:
    panel, curves = np.full((_PANEL, 200, 3), 32, np.uint8), expression.curves
    for row, name in enumerate(_BARS):
        top, zero = 34 + 47 * row, 100 if name in expression.rotations else 14
        _write(panel, name, 14, top - 6)
        cv2.rectangle(panel, (14, top), (186, top + 10), (70, 70, 70), -1)
        cv2.rectangle(panel, (zero, top), (int(np.clip(zero + 172 * curves[name], 14, 186)), top + 10), _ACCENT, -1)
    return panel
