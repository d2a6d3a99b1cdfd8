"""Runs the `mediapipe` package on videos, for tools/benchmark_expression.py. It needs an environment of its own.

    unshare -n PEER_PYTHON tools/peer_blendshapes.py face_landmarker.task FOLDER VIDEO...

Each video gets a JSON file in FOLDER: for every frame, the scores by name, or null where no face was found.
"""

import json
import sys
from pathlib import Path

import av
import mediapipe
from mediapipe.tasks.python import BaseOptions, vision


def main(bundle, folder, *videos):
    options = vision.FaceLandmarkerOptions(
        BaseOptions(bundle), running_mode=vision.RunningMode.VIDEO, output_face_blendshapes=True
    )
    for video in videos:
        rows = []
        with vision.FaceLandmarker.create_from_options(options) as landmarker, av.open(video) as container:
            for frame in container.decode(video=0):
                picture = mediapipe.Image(mediapipe.ImageFormat.SRGB, frame.to_ndarray(format="rgb24").copy())
                faces = landmarker.detect_for_video(picture, round(frame.time * 1000)).face_blendshapes
                rows.append({shape.category_name.lower(): shape.score for shape in faces[0]} if faces else None)
        (Path(folder) / f"{Path(video).stem}.json").write_text(json.dumps(rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
