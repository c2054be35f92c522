#!/usr/bin/env python3
"""Rewrite tests/fixtures/inference/, the models of tests/python/test_inference.py.

Paddle 2.6 exports each in the legacy format, and Paddle 3 in PIR.
"""

import sys

import environments

FOLDER = environments.ROOT / "tests" / "fixtures" / "inference"
DTYPES = ("float16", "float32", "float64", "int8", "uint8", "int32", "int64", "bool")


def without_call_stacks(serialized):
    from paddle.base.proto.framework_pb2 import ProgramDesc

    program = ProgramDesc.FromString(serialized)
    for op in program.blocks[0].ops:
        for attribute in [a for a in op.attrs if a.name == "op_callstack"]:
            op.attrs.remove(attribute)
    return program.SerializeToString()


def export():
    import numpy as np
    import paddle
    from paddle.static import InputSpec

    class Mixed(paddle.nn.Layer):
        """Its inputs are not in order of name, and its last output has no axes."""

        def __init__(self):
            super().__init__()
            self.linear = paddle.nn.Linear(3, 2)
            self.linear.weight.set_value(np.array([[1, 2], [3, 4], [5, 6]], np.float32))
            self.linear.bias.set_value(np.array([0.5, -0.5], np.float32))

        def forward(self, z, a, m):
            return self.linear(z), a * a, paddle.nn.functional.relu(m), z.sum()

    class Casts(paddle.nn.Layer):
        """Casts each input to the type of the one before it."""

        def forward(self, a, b, c, d, e, f, g, h):
            return [x.astype(DTYPES[i - 1]) for i, x in enumerate([a, b, c, d, e, f, g, h])]

    folder = FOLDER / ("pir" if paddle.__version__.startswith("3") else "legacy")
    mixed = [([-1, 3], "float32", "z"), ([-1], "int64", "a"), ([-1], "float32", "m")]
    paddle.jit.save(Mixed(), str(folder / "mixed"), [InputSpec(*spec) for spec in mixed])
    paddle.jit.save(Casts(), str(folder / "casts"), [InputSpec([-1], t, t) for t in DTYPES])
    for path in folder.glob("*.info"):
        path.unlink()
    for path in folder.glob("*.pdmodel"):
        path.write_bytes(without_call_stacks(path.read_bytes()))


if __name__ == "__main__":
    if sys.argv[1:] == ["--here"]:
        export()
    else:
        sys.exit(max(environments.run(paddle, __file__, "--here") for paddle in (2, 3)))
