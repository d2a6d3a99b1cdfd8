"""Rewrites a TensorFlow Lite graph, as it is loaded, into one that gives the same numbers sooner."""

from functools import lru_cache

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema


@lru_cache(maxsize=1)
def with_wide_slopes(content: bytes) -> bytes:
    """Repeats each PReLU's slopes along a whole row of its picture.

    The engine calls its kernel once for each run of slopes, and so otherwise once for each pixel. That is a fifth of
    the mesh network's time.
    """
    model = schema.ModelT.InitFromPackedBuf(content, 0)
    (graph,), kinds = model.subgraphs, [max(c.builtinCode, c.deprecatedBuiltinCode) for c in model.operatorCodes]
    widened = {
        step.outputs[0]: step.inputs[0]
        for step in graph.operators
        if kinds[step.opcodeIndex] == schema.BuiltinOperator.DEQUANTIZE
    }
    for step in graph.operators:
        if kinds[step.opcodeIndex] == schema.BuiltinOperator.PRELU:
            picture, slopes = step.inputs
            *_, width, channels = graph.tensors[picture].shape
            stored = graph.tensors[widened.get(slopes, slopes)]
            stored.shape = graph.tensors[slopes].shape = [1, width, channels]
            model.buffers[stored.buffer].data = np.tile(model.buffers[stored.buffer].data, width)
    builder = flatbuffers.Builder(2 * len(content))
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())
