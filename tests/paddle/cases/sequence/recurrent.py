import numpy as np
from oracle import Lod, Op, cases


def weights(r, *shape):
    return r.floats(shape, -1, 1)


def activation(r):
    return r.choice("sigmoid", "tanh", "relu", "identity")


@cases("gru")
def gru(r, op):
    size, offsets = r.integer(1, 3), r.lod()
    inputs = {
        "Input": Lod(weights(r, offsets[-1], 3 * size), [offsets]),
        "H0": r.choice(None, weights(r, len(offsets) - 1, size)),
        "Weight": weights(r, size, 3 * size),
        "Bias": r.choice(None, weights(r, 1, 3 * size)),
    }
    attrs = {
        "activation": activation(r),
        "gate_activation": r.choice("sigmoid", "tanh"),
        "is_reverse": r.flag(),
        "origin_mode": r.flag(),
    }
    return Op(op, inputs, attrs, ["Hidden"])


@cases("lstm")
def lstm(r, op):
    size, offsets, peepholes = r.integer(1, 3), r.lod(), r.flag()
    inputs = {
        "Input": Lod(weights(r, offsets[-1], 4 * size), [offsets]),
        "Weight": weights(r, size, 4 * size),
        "Bias": weights(r, 1, (7 if peepholes else 4) * size),
    }
    if r.flag():
        inputs |= {slot: weights(r, len(offsets) - 1, size) for slot in ("H0", "C0")}
    attrs = {
        "use_peepholes": peepholes,
        "is_reverse": r.flag(),
        "gate_activation": r.choice("sigmoid", "tanh"),
        "cell_activation": r.choice("tanh", "identity", "sigmoid"),
        "candidate_activation": r.choice("tanh", "relu"),
    }
    return Op(op, inputs, attrs, ["Hidden", "Cell"])


@cases("gru_unit")
def gru_unit(r, op):
    batch, size = r.integers(2, 1, 3)
    inputs = {
        "Input": weights(r, batch, 3 * size),
        "HiddenPrev": weights(r, batch, size),
        "Weight": weights(r, size, 3 * size),
        "Bias": r.choice(None, weights(r, 1, 3 * size)),
    }
    attrs = {
        "activation": r.choice(0, 1, 2, 3),
        "gate_activation": r.choice(1, 2),
        "origin_mode": r.flag(),
    }
    return Op(op, inputs, attrs, ["Gate", "ResetHiddenPrev", "Hidden"])


@cases("lstm_unit")
def lstm_unit(r, op):
    """Paddle 2.6 no longer has this op."""
    batch, size = r.integers(2, 1, 3)
    x, previous, bias = r.floats([batch, 4 * size]), r.floats([batch, size]), r.choice(0.0, 1.0)
    admit, keep, emit, candidate = np.split(x, 4, axis=1)
    cell = previous / (1 + np.exp(-keep - bias)) + np.tanh(candidate) / (1 + np.exp(-admit))
    expect = {"C": cell, "H": np.tanh(cell) / (1 + np.exp(-emit))}
    return Op(op, {"X": x, "C_prev": previous}, {"forget_bias": bias}, expect=expect)
