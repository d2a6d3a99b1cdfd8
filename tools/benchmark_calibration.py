"""Calibrates rendered rigs of known geometry from scratch, tracks them, and prints the errors.

python tools/benchmark_calibration.py [RIGS]
"""

import sys
import time
from collections import defaultdict

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from barefaced.face.eye import Side
from barefaced.face.lens import placed, placement
from barefaced.face.pose import LEVER_MM
from barefaced.face.rig import Rig
from barefaced.simulation.workbench import Workbench
from barefaced.tracking.markers.bridge import measure_eye_places
from barefaced.tracking.markers.intrinsics import measure_eye_lens, measure_face_lens
from barefaced.tracking.markers.survey import measure_markers
from barefaced.tracking.markers.tracker import MarkerTracker


def degrees(matrix):
    return np.degrees(Rotation.from_matrix(matrix[:3, :3]).magnitude())


def lens_errors(name, lens, truth):
    yield f"{name} focal length, %", 100 * abs(lens.focal_px[0] / truth.focal_px[0] - 1)
    yield f"{name} centre, px", np.linalg.norm(np.subtract(lens.centre_px, truth.centre_px))


def errors_of(bench):
    truth, rig = bench.rig, measure_face_lens(Rig(), bench.boards(20)).rig
    yield from lens_errors("face lens", rig.face_lens, truth.face_lens)

    rig = measure_markers(rig, map(bench.headset, bench.turning(30))).rig
    found = np.vstack([marker.corners_mm for marker in rig.markers])
    real = np.vstack([truth.markers[marker.id].corners_mm for marker in rig.markers])
    turn = Rotation.align_vectors(real - real.mean(0), found - found.mean(0))[0].as_matrix()
    head_from_headset = placement(turn, real.mean(0) - turn @ found.mean(0))
    yield "markers measured, of 6", len(rig.markers)
    yield "marker corners, mm", np.linalg.norm(placed(head_from_headset, found) - real, axis=1).mean()
    yield "layout's scale, %", 100 * abs(found.std(0)[0] / (real @ turn).std(0)[0] - 1)
    yield "headset space from head space, deg", degrees(head_from_headset)
    yield "headset space from head space, mm", np.linalg.norm(head_from_headset[:3, 3])

    for side in Side:
        rig = measure_eye_lens(rig, side, bench.boards(20, side)).rig
        yield from lens_errors("eye lens", rig.eyes[side].lens, truth.eyes[side].lens)
    face = (bench.headset(place, card=True) for place in bench.turning(16, 480, 0.5))
    rig = measure_eye_places(rig, face, {side: [bench.eye(side) for _ in range(3)] for side in Side}).rig
    for side in Side:
        place, real = head_from_headset @ rig.eyes[side].headset_from_camera, truth.eyes[side].headset_from_camera
        yield "eye camera, mm", np.linalg.norm((place - real)[:3, 3])
        yield "eye camera, deg", degrees(np.linalg.inv(real) @ place)

    tracker, rng = MarkerTracker(rig), np.random.default_rng(0)
    for distance_mm in (600, 900):
        sighted = 0
        for place in bench.turning(16, distance_mm):
            image = cv2.cvtColor(bench.headset(place), cv2.COLOR_GRAY2BGR)
            real = truth.face_lens.pose_of(place @ head_from_headset)
            near = truth.face_lens.pose_of(place).nudged(rng.normal(0, 4, 6))
            start = time.process_time()
            sighting = tracker.track(image, near)
            yield "tracking with `near`, ms", 1000 * (time.process_time() - start)
            sighted += bool(sighting)
            if sighting:
                step = real.step_to(sighting.pose)
                yield f"at {distance_mm} mm: turn, deg", np.degrees(np.linalg.norm(step[:3]) / LEVER_MM)
                yield f"at {distance_mm} mm: shift, mm", np.linalg.norm(step[3:5])
                yield f"at {distance_mm} mm: size, %", 100 * abs(step[5]) / LEVER_MM
                yield "turn and shift over `error_mm`", np.sqrt(np.mean((step / sighting.error_mm)[:5] ** 2))
        yield f"at {distance_mm} mm: found, of 16", sighted
        start = time.process_time()
        tracker.track(image)
        yield "tracking without, ms", 1000 * (time.process_time() - start)


def main():
    cv2.setNumThreads(1)
    figures = defaultdict(list)
    for seed in range(int(sys.argv[1]) if sys.argv[1:] else 8):
        for name, value in errors_of(Workbench(seed)):
            figures[name].append(value)
    print(f"{'':40}{'mean':>8}{'worst':>8}")
    for name, values in figures.items():
        worst = min(values) if "found" in name or "measured" in name else max(values)
        print(f"{name:40}{np.mean(values):8.2f}{worst:8.2f}")


if __name__ == "__main__":
    main()
