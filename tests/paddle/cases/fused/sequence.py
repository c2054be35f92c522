from oracle import Lod, Op, cases


def rows(r, offsets, columns):
    return Lod(r.floats([offsets[-1], columns]), [offsets])


@cases("fusion_gru")
def gru(r, op):
    offsets = r.lod(2, longest=3)
    inputs = {"X": rows(r, offsets, 3), "WeightX": r.floats([3, 6]), "WeightH": r.floats([2, 6])}
    inputs["Bias"] = r.choice(None, r.floats([1, 6]))
    inputs["H0"] = r.choice(None, r.floats([len(offsets) - 1, 2]))
    attrs = {"is_reverse": r.flag(), "origin_mode": False, "activation": r.choice("tanh", "relu")}
    return Op(op, inputs, attrs, ["Hidden"])


@cases("multi_gru")
def bidirectional(r, op):
    layers = r.choice(1, 2)
    inputs = {"X": rows(r, r.lod(2, longest=3), 4)}
    for slot, height in ("WeightX", 4), ("WeightH", 2), ("Bias", 1):
        inputs[slot] = [r.floats([height, 6], -1, 1) for _ in range(2 * layers)]
    return Op(op, inputs, {"layers": layers, "origin_mode": r.flag()}, ["Hidden"], pir=False)


@cases("fusion_lstm")
def lstm(r, op):
    offsets, attrs = r.lod(2, longest=3), {"use_peepholes": r.flag(), "is_reverse": r.flag()}
    inputs = {"X": rows(r, offsets, 3), "WeightX": r.floats([3, 8]), "WeightH": r.floats([2, 8])}
    inputs["Bias"] = r.floats([1, 14 if attrs["use_peepholes"] else 8])
    inputs |= {slot: r.floats([len(offsets) - 1, 2]) for slot in r.choice([], ["H0", "C0"])}
    return Op(op, inputs, attrs, ["Hidden", "Cell"])


@cases("fusion_seqconv_eltadd_relu")
def convolution(r, op):
    inputs = {"X": rows(r, r.lod(2, 3), 2), "Filter": r.floats([6, 3]), "Bias": r.floats([1, 3])}
    return Op(op, inputs, {"contextLength": 3, "contextStart": r.choice(-1, 0)})


@cases("fusion_seqpool_concat")
def pooled(r, op):
    parts = [rows(r, [0, split, 3], 2) for split in r.integers(2, 1, 2)]
    return Op(op, {"X": parts}, {"pooltype": r.choice("SUM", "AVERAGE", "SQRT")})


@cases("fusion_seqexpand_concat_fc")
def expanded(r, op):
    offsets = r.lod(2)
    inputs = {"X": [rows(r, offsets, 2), rows(r, list(range(len(offsets))), 3)]}
    inputs |= {"FCWeight": r.floats([5, 2]), "FCBias": r.choice(None, r.floats([1, 2]))}
    return Op(op, inputs, {"fc_activation": r.choice("identity", "tanh")})
