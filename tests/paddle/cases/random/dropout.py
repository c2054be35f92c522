"""Paddle 3 leaves these on in the body of a loop. Paddle 2 turns them off there too."""

import paddle
import paddle.nn.functional as F
from cases._draws import has_mean, many
from oracle import Fn, cases


@cases("dropout")
def left_on(r, op):
    def function(x, p, mode):
        y, step = many(x).unsqueeze(0), paddle.zeros([1])
        while step < 1:
            y, step = F.dropout(y, p, training=True, mode=mode), step + 1
        return y.min(), y.max(), has_mean(y == 0, p, 0.25)

    x = r.floats([], 0.5, 2, r.choice("float32", "float64"))
    mode = r.choice("upscale_in_train", "downscale_in_infer")
    return Fn(function, x, r.real(0.2, 0.4), mode, jit=True, legacy=True)


@cases("rrelu")
def random_slope(r, op):
    def function(x, lower, upper):
        y, step = paddle.stack([many(x), many(-x)]), paddle.zeros([1])
        while step < 1:
            y, step = F.rrelu(y, lower, upper, training=True), step + 1
        slopes = y[1] / -x
        is_spread = slopes.max() - slopes.min() > 0.9 * (upper - lower)
        return y[0, :2], is_spread, has_mean(slopes, (lower + upper) / 2, 1 / 12)

    return Fn(function, r.floats([], 0.5, 2), r.real(0, 0.3), r.real(0.5, 1), jit=True)
