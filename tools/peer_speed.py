"""Times the `mediapipe` package on a video, for tools/benchmark_speed.py. It needs an environment of its own.

unshare -n PEER_PYTHON tools/peer_speed.py face_landmarker.task VIDEO
"""

import sys
import time
from itertools import islice

import av
import mediapipe
from mediapipe.tasks.python import BaseOptions, vision


def main(bundle, video):
    with av.open(video) as container:
        images = [frame.to_ndarray(format="rgb24").copy() for frame in islice(container.decode(video=0), 150)]
    options = vision.FaceLandmarkerOptions(
        BaseOptions(bundle), running_mode=vision.RunningMode.VIDEO, output_face_blendshapes=True
    )
    with vision.FaceLandmarker.create_from_options(options) as landmarker:
        began = time.perf_counter()
        for index, image in enumerate(images):
            landmarker.detect_for_video(mediapipe.Image(mediapipe.ImageFormat.SRGB, image), 33 * index)
        print((time.perf_counter() - began) / len(images) * 1000)


if __name__ == "__main__":
    main(*sys.argv[1:])
