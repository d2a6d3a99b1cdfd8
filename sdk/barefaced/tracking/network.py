"""One of MediaPipe's networks, on LiteRT."""

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter

from barefaced.face.arrays import Floats, Image


class Network:
    def __init__(self, content: bytes) -> None:
        self._engine = Interpreter(model_content=content, num_threads=1)
        self._engine.allocate_tensors()
        (entry,) = self._engine.get_input_details()
        self._input = entry["index"]
        self._outputs = [output["index"] for output in self._engine.get_output_details()]
        self.size = int(entry["shape"][1])

    def run(self, values: Floats) -> list[Floats]:
        self._engine.set_tensor(self._input, np.asarray(values[None], np.float32))
        self._engine.invoke()
        return [self._engine.get_tensor(index) for index in self._outputs]


def unit_rgb(image: Image) -> Floats:
    return np.multiply(cv2.cvtColor(image, cv2.COLOR_BGR2RGB), np.float32(1 / 255), dtype=np.float32)
