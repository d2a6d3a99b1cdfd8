"""One of MediaPipe's networks, on LiteRT."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter

from barefaced.face.arrays import Floats, Image

_announced = threading.Lock()


class Network:
    def __init__(self, content: bytes) -> None:
        self._engine = Interpreter(model_content=content, num_threads=1)
        with _hushed():
            self._engine.allocate_tensors()
        (entry,) = self._engine.get_input_details()
        self._input = entry["index"]
        self._outputs = [output["index"] for output in self._engine.get_output_details()]
        self.size = int(entry["shape"][1])

    def run(self, values: Floats) -> list[Floats]:
        self._engine.set_tensor(self._input, np.asarray(values[None], np.float32))
        self._engine.invoke()
        return [self._engine.get_tensor(index) for index in self._outputs]


@contextmanager
def _hushed() -> Iterator[None]:
    """LiteRT announces its first network on the process's own standard error, and has no switch to stop that."""
    if sys.__stderr__ is None or not _announced.acquire(blocking=False):
        yield
        return
    saved, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
        os.close(nowhere)


def unit_rgb(image: Image) -> Floats:
    return np.multiply(cv2.cvtColor(image, cv2.COLOR_BGR2RGB), np.float32(1 / 255), dtype=np.float32)
