"""Writes the models of tests/api/inference_contract.cc, in the format of this Paddle."""

import sys
import traceback
from pathlib import Path

import numpy as np
import paddle

DTYPES = ["float32", "int64", "int32", "uint8", "int8", "float16", "bool", "float64"]
FOLDER = Path(sys.argv[1])
IS_PIR = paddle.__version__.startswith("3")


def linear():
    """Its inputs are not in alphabetical order."""
    x = paddle.static.data("x", [-1, 3], "float32")
    ids = paddle.static.data("ids", [-1], "int64")
    values = paddle.nn.initializer.Assign(np.array([[1, 10], [2, 20], [3, 30]], np.float32))
    weight = paddle.create_parameter([3, 2], "float32", name="w", default_initializer=values)
    return [x, ids], [paddle.matmul(x, weight), ids + ids]


def types():
    """Doubles an input of each type. With over ten outputs, their names sort out of order too."""
    inputs = [paddle.static.data(dtype, [-1], dtype) for dtype in DTYPES]
    two = paddle.nn.initializer.Constant(2)  # Paddle opens no model without weights from two files
    weight = paddle.create_parameter([1], "float32", name="two", default_initializer=two)
    doubled = [(x.astype("float32") * weight).astype(x.dtype) for x in inputs]
    return inputs, doubled + [inputs[0] * factor for factor in (8.0, 9.0, 10.0, 11.0)]


def sequences():
    rows = paddle.static.data("rows", [-1, 1], "float32", lod_level=1)
    return [rows], [paddle.static.nn.sequence_pool(rows, "sum"), rows * 2.0]


def save(model, prefix):
    with paddle.static.program_guard(paddle.static.Program(), paddle.static.Program()):
        inputs, outputs = model()
        executor = paddle.static.Executor(paddle.CPUPlace())
        executor.run(paddle.static.default_startup_program())
        paddle.static.save_inference_model(str(prefix), inputs, outputs, executor)


traceback.extract_stack = list  # or each op records the paths of the machine that wrote it
paddle.enable_static()
for model in linear, types:
    save(model, FOLDER / ("pir" if IS_PIR else "legacy") / model.__name__)
if not IS_PIR:
    save(sequences, FOLDER / "sequences" / "old")
    (FOLDER / "sequences" / "old.pdmodel").rename(FOLDER / "sequences" / "__model__")
