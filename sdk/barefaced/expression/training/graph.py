"""Writes the ONNX graph of a trained model."""

import msgspec
import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from barefaced.expression.descriptor import LENGTH
from barefaced.expression.trained_model import KEY, Record
from barefaced.face.arrays import Floats

INPUT = "features"


class Graph:
    """Values are known by name. An array given in the place of one becomes a constant."""

    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def node(self, kind: str, *inputs: str | Floats, **attributes: int | list[int]) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self._nodes.append(
            helper.make_node(kind, names, [f"n{len(self._nodes)}"], None, None, None, None, **attributes)
        )
        return str(self._nodes[-1].output[0])

    def affine(self, value: str, matrix: Floats, offset: Floats) -> str:
        return self.node("Gemm", value, matrix.reshape(len(matrix), -1), np.ravel(offset).astype(float))

    def _constant(self, values: Floats) -> str:
        values = values.astype(np.int64 if values.dtype.kind == "i" else np.float32)
        self._constants.append(numpy_helper.from_array(values, f"c{len(self._constants)}"))
        return str(self._constants[-1].name)

    def file(self, output: str, record: Record) -> bytes:
        ends = [
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["frames", size])]
            for name, size in ((INPUT, LENGTH), (output, len(record.units)))
        ]
        graph = helper.make_graph(self._nodes, "action units", ends[0], ends[1], self._constants)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
        helper.set_model_props(model, {KEY: msgspec.json.encode(record).decode()})
        return bytes(model.SerializeToString())
