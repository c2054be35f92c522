import numpy as np
import paddle.nn.functional as F
from oracle import Fn, Op, cases


def probabilities(r, shape):
    return r.floats(shape, 0.01, 0.99)


def labels(r, shape, classes):
    """Labels, and one that is to be ignored."""
    return r.ints(shape, 0, classes - 1), r.choice(-100, 1)


@cases("bce_loss")
def binary(r, op):
    x = probabilities(r, r.shape(1, 3))
    x[x < 0.2], x[x > 0.8] = 0, 1
    return Op(op, {"X": x, "Label": probabilities(r, x.shape)})


@cases("log_loss")
def logarithmic(r, op):
    shape = [r.integer(1, 8), 1]
    inputs = {"Predicted": probabilities(r, shape), "Labels": probabilities(r, shape)}
    return Op(op, inputs, {"epsilon": r.real(0, 0.1)}, ["Loss"])


@cases("sigmoid_cross_entropy_with_logits")
def of_logits(r, op):
    x = r.floats(r.shape(1, 3), -30, 30)
    inputs = {"X": x, "Label": r.choice(probabilities(r, x.shape), r.ints(x.shape, 0, 1, x.dtype))}
    return Op(op, inputs, {"ignore_index": r.choice(-100, 1)})


@cases("sigmoid_cross_entropy_with_logits")
def of_weighted_logits(r, op):
    x = r.floats(r.shape(1, 3))
    label, weight = probabilities(r, x.shape), r.floats(x.shape[-1:], 0.5, 3)
    # Paddle 2.6 leaves part of the loss of a negative logit unweighted, against its own manual.
    return Fn(F.binary_cross_entropy_with_logits, x, label, None, "none", weight)


@cases("huber_loss")
def huber(r, op):
    x = r.floats(r.shape(1, 3))
    return Op(op, {"X": x, "Y": r.floats(x.shape)}, {"delta": r.real(0.5, 2)})


@cases("kldiv_loss")
def divergence(r, op):
    x = r.floats(r.shape(1, 3))
    target = r.floats(x.shape, -0.2, 1)
    return r.choice(
        Op(op, {"X": x, "Target": target}, {"reduction": "none"}, ["Loss"]),
        Fn(F.kl_div, x, target, r.choice("none", "batchmean"), r.flag()),
    )


@cases("softmax_with_cross_entropy")
def of_softmax(r, op):
    shape, soft, use_softmax = r.shape(2, 3), r.flag(), r.flag()
    axis = r.axis(len(shape))
    x = r.floats(shape, -9, 9) if use_softmax else probabilities(r, shape)
    label, ignored = labels(r, x.sum(axis, keepdims=True).shape, shape[axis])
    inputs = {"Logits": x, "Label": probabilities(r, shape) if soft else label}
    attrs = {"soft_label": soft, "use_softmax": use_softmax, "ignore_index": ignored, "axis": axis}
    return Op(op, inputs, attrs, ["Softmax", "Loss"])


@cases("softmax_with_cross_entropy")
def cross_entropy(r, op):
    x, label = r.floats([3, 4]), r.ints([3], 0, 3)
    smoothing = r.choice(0.0, 0.1)
    return Fn(
        lambda *args: F.cross_entropy(*args, label_smoothing=smoothing), x, label, legacy=True
    )


@cases("nll_loss")
def likelihood(r, op):
    batch, classes, pixels = r.integer(1, 4), r.integer(2, 3), r.choice([], [2, 2])
    label, ignored = labels(r, [batch, *pixels], classes)
    weight = r.choice(None, probabilities(r, [classes]))
    inputs = {"X": r.floats([batch, classes, *pixels]), "Label": label, "Weight": weight}
    return Op(op, inputs, {"ignore_index": ignored, "reduction": r.choice("none", "sum", "mean")})


@cases("nll_loss")
def stray_label(r, op):
    return Op(op, {"X": r.floats([1, 2]), "Label": np.array([2])}, error="label")


@cases("label_smooth")
def smoothing(r, op):
    x = probabilities(r, r.shape(2, 3))
    prior = r.choice(None, probabilities(r, [1, x.shape[-1]]))
    return Op(op, {"X": x, "PriorDist": prior}, {"epsilon": r.real(0, 1)})


@cases("bce_loss")
def in_double(r, op):
    x, y = (r.floats([2, 3], 0.01, 0.99, "float64") for _ in range(2))
    label = r.ints([2], 0, 2)
    return r.choice(
        Fn(F.binary_cross_entropy, x, y),
        Fn(F.binary_cross_entropy_with_logits, x, y),
        Fn(F.smooth_l1_loss, x, y),
        Fn(F.kl_div, x, y),
        Fn(F.nll_loss, x, label),
        Fn(F.cross_entropy, x, label),
        Fn(F.label_smooth, x),
    )
