import numpy as np
import paddle
from oracle import Fn, Lod, Op, cases


def untied(r, shape):
    """Scores whose sums along two paths are as good as never equal."""
    return np.float32(r.rng.uniform(-2, 2, shape).round(5))


@cases("crf_decoding")
def crf(r, op):
    tags, labelled = r.integer(1, 4), r.flag()
    inputs = {"Transition": untied(r, [tags + 2, tags])}
    if r.flag():
        inputs |= {"Emission": untied(r, [2, 3, tags]), "Length": r.ints([2], 0, 3)}
        label = r.ints([2, 3], 0, tags - 1)
    else:
        offsets = r.lod()
        inputs["Emission"] = Lod(untied(r, [offsets[-1], tags]), [offsets])
        label = Lod(r.ints([offsets[-1], 1], 0, tags - 1), [offsets])
    return Op(op, inputs | {"Label": label if labelled else None}, outputs=["ViterbiPath"])


@cases("viterbi_decode")
def viterbi(r, op):
    count, tags = r.integer(1, 3), r.integer(3, 4)
    inputs = {
        "Input": untied(r, [count, 4, tags]),
        "Transition": untied(r, [tags, tags]),
        "Length": r.ints([count], 1, 4),
    }
    return Op(op, inputs, {"include_bos_eos_tag": r.flag()}, outputs=["Scores", "Path"])


@cases("viterbi_decode")
def exported_viterbi(r, op):
    arguments = untied(r, [2, 3, 4]), untied(r, [4, 4]), r.ints([2], 1, 3), r.flag()
    return Fn(paddle.text.viterbi_decode, *arguments)


@cases("ctc_align")
def ctc_align(r, op):
    attrs = {"blank": r.choice(0, 2), "merge_repeated": r.flag(), "padding_value": r.choice(0, 7)}
    dtype = r.choice("int32", "int64")
    if r.flag():
        inputs = {"Input": r.ints([2, 5], 0, 2, dtype), "InputLength": r.ints([2, 1], 0, 5, dtype)}
        return Op(op, inputs, attrs, outputs=["Output", "OutputLength"])
    offsets = r.lod()
    tokens = r.ints([offsets[-1], 1], 0, r.choice(0, 2, 2), dtype)
    # With nothing left, Paddle gives -1 under a LoD that ends at 0. Scull leaves that LoD out.
    expect = {"Output": np.full([1, 1], -1, dtype)} if (tokens == attrs["blank"]).all() else None
    return Op(op, {"Input": Lod(tokens, [offsets])}, attrs, outputs=["Output"], expect=expect)


@cases("gather_tree")
def gather_tree(r, op):
    shape, dtype = r.shape(3, 3, 3), r.choice("int32", "int64")
    ids, parents = r.ints(shape, dtype=dtype), r.ints(shape, 0, shape[2] - 1, dtype)
    if r.flag():
        return Fn(paddle.nn.functional.gather_tree, ids, parents)
    return Op(op, {"Ids": ids, "Parents": parents})


@cases("gather_tree")
def bad_parent(r, op):
    inputs = {"Ids": r.ints([2, 1, 2]), "Parents": r.ints([2, 1, 2], 2, 5)}
    return Op(op, inputs, error="parent of a beam")


@cases("viterbi_decode")
def viterbi_in_double(r, op):
    scores = (np.float64(untied(r, shape)).round(5) for shape in ([2, 3, 4], [4, 4]))
    return Fn(paddle.text.viterbi_decode, *scores, r.ints([2], 1, 3))
