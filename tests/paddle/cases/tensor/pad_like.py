import numpy as np
from oracle import Op, cases


@cases("pad_constant_like")
def pad_like(r, op):
    """Paddle 2.6 has dropped it."""
    y = r.tensor(r.shape(1, 3, 3), r.choice("float32", "int64"))
    after, value = r.integers(y.ndim, 0, 2), r.choice(0.0, -3.0)
    padded = np.pad(y, [(0, count) for count in after], constant_values=value)
    inputs = {"X": np.zeros(padded.shape, "float32"), "Y": y}
    return Op(op, inputs, {"pad_value": value}, expect={"Out": padded})
