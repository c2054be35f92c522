import numpy as np
import paddle
import paddle.nn.functional as F
from oracle import COMPLEXES, Fn, Op, Weight, cases

# Op type to its function in paddle.nn.functional, and its attributes: their ranges, in the order of
# that function's parameters.
ACTIVATIONS = {
    "relu": ("relu", {}),
    "relu6": ("relu6", {}),
    "sigmoid": ("sigmoid", {}),
    "tanh": ("tanh", {}),
    "logsigmoid": ("log_sigmoid", {}),
    "silu": ("silu", {}),
    "swish": ("swish", {}),
    "hard_swish": ("hardswish", {}),
    "mish": ("mish", {}),
    "softsign": ("softsign", {}),
    "tanh_shrink": ("tanhshrink", {}),
    "brelu": ("hardtanh", {"t_min": (-3, 0), "t_max": (0.5, 3)}),
    "leaky_relu": ("leaky_relu", {"alpha": (0, 2)}),
    "thresholded_relu": ("thresholded_relu", {"threshold": (-1, 2)}),
    "elu": ("elu", {"alpha": (0.1, 2)}),
    "celu": ("celu", {"alpha": (0.5, 2)}),
    "selu": ("selu", {"scale": (1.1, 2), "alpha": (0, 2)}),
    "hard_sigmoid": ("hardsigmoid", {"slope": (0.1, 1), "offset": (0, 1)}),
    "softplus": ("softplus", {"beta": (0.5, 2), "threshold": (1, 5)}),
    "hard_shrink": ("hardshrink", {"threshold": (0, 3)}),
    "softshrink": ("softshrink", {"lambda": (0, 3)}),
    "stanh": ("stanh", {"scale_a": (0.1, 2), "scale_b": (0.1, 2)}),
}


def draw_attrs(r, op):
    return {name: r.real(*span) for name, span in ACTIVATIONS[op][1].items()}


@cases(*ACTIVATIONS)
def one_op(r, op):
    x = r.floats(r.shape(empty=True), -8, 8)
    return Op(op, {"X": x}, r.choice({}, draw_attrs(r, op)))


@cases(*ACTIVATIONS)
def exported(r, op):
    function = getattr(paddle if op == "stanh" else F, ACTIVATIONS[op][0])
    return Fn(function, r.floats(r.shape(), -8, 8), *draw_attrs(r, op).values())


@cases("relu6", "swish", "hard_swish")
def attributes_that_paddle_now_ignores(r, op):
    x = r.floats(r.shape(), -8, 8)
    a, b, c = r.real(1, 7), r.real(1, 7), r.real(1, 4)
    attrs, out = {
        "relu6": ({"threshold": a}, np.clip(x, 0, a)),
        "swish": ({"beta": c}, x / (1 + np.exp(-c * x))),
        "hard_swish": ({"threshold": a, "scale": b, "offset": c}, x * np.clip(x + c, 0, a) / b),
    }[op]
    return Op(op, {"X": x}, attrs, expect={"Out": np.asarray(out, "float32")})


@cases("mish", "soft_relu")
def with_threshold(r, op):
    return Op(op, {"X": r.floats(r.shape(), -8, 8)}, {"threshold": r.real(1, 6)})


@cases("thresholded_relu")
def with_value(r, op):
    return Fn(F.thresholded_relu, r.floats(r.shape()), r.real(-1, 1), r.real(-3, 3))


@cases("gelu")
def gelu(r, op):
    x = r.floats(r.shape(), -5, 5, r.choice("float32", "float64"))
    approximate = r.flag()
    return r.choice(Op(op, {"X": x}, {"approximate": approximate}), Fn(F.gelu, x, approximate))


@cases("rrelu")
def rrelu(r, op):
    x = r.floats(r.shape())
    return Fn(F.rrelu, x, r.real(0, 0.4), r.real(0.5, 1), False)


@cases("prelu")
def prelu(r, op):
    shape, layout = r.shape(2), r.choice("NCHW", "NHWC")
    mode = r.choice("all", "channel", "element")
    channels = shape[1 if layout == "NCHW" else -1]
    alpha = r.floats({"all": [1], "channel": [channels], "element": [1, *shape[1:]]}[mode])
    return Op(op, {"X": r.floats(shape), "Alpha": alpha}, {"mode": mode, "data_format": layout})


@cases("prelu")
def prelu_exported(r, op):
    shape, layout = r.shape(2), r.choice("NCHW", "NHWC")
    alpha = r.floats([r.choice(1, shape[1 if layout == "NCHW" else -1])])
    return Fn(F.prelu, r.floats(shape), Weight(alpha), layout)


@cases("prelu")
def prelu_refused(r, op):
    inputs = {"X": r.floats([2, 3]), "Alpha": r.floats([2])}
    return Op(op, inputs, {"mode": "channel"}, error="size of Alpha")


@cases("dropout")
def dropout(r, op):
    mode = r.choice("downgrade_in_infer", "upscale_in_train")
    attrs = {"dropout_prob": r.real(0, 1), "is_test": True, "dropout_implementation": mode}
    return Op(op, {"X": r.floats(r.shape(2))}, attrs, unchecked=["Mask"])


@cases("dropout")
def dropout_exported(r, op):
    mode = r.choice("downscale_in_infer", "upscale_in_train")
    p = r.real(0.1, 0.9)
    return Fn(lambda x: F.dropout(x, p, training=False, mode=mode), r.floats(r.shape(2)))


@cases("swiglu")
def swiglu(r, op):
    x = r.floats([*r.shape(0, 2), 2 * r.integer(1, 3)])
    return Fn(lambda x, y: F.swiglu(x, y), x, r.choice(None, r.floats(x.shape)))


@cases("tanh", "sigmoid", "logsigmoid", "silu", "softsign", "softplus", "stanh", "hard_swish")
def of_complexes(r, op):
    function = {
        "logsigmoid": F.log_sigmoid,
        "softplus": lambda x: F.softplus(x, 2, 3),
        "stanh": paddle.stanh,
        "hard_swish": F.hardswish,
    }.get(op) or getattr(F, op)
    # Paddle's silu of complex128 has only the precision of complex64.
    dtype = "complex64" if op == "silu" else r.choice(*COMPLEXES)
    return Fn(function, r.floats([2, 4], -5, 5, dtype))
