import fluid
import numpy as np
import paddle
from cases._sequences import offsets_of
from oracle import Fn, Lod, Op, cases

END = 1


@cases("beam_search")
def one_step(r, op):
    hypotheses = r.integers(r.integer(1, 3), r.choice(0, 1), 3)
    hypotheses[0] += 1
    rows, width, accumulated = sum(hypotheses), r.integer(2, 4), r.flag()
    lod = [offsets_of(hypotheses), list(range(rows + 1))]
    level = r.choice(0, 0, 1)
    if level == 0 and r.flag():  # as after a step in which one hypothesis took the whole beam
        lod = [list(range(len(hypotheses) + 1)), offsets_of(hypotheses)]
    tied = r.flag()
    scores = np.float32(r.ints([rows, width], 1, 2) / 4) if tied else r.distinct([rows, width])
    inputs = {
        "pre_ids": Lod(r.ints([rows, 1], *r.choice((2, 4), (0, 2), (END, END))), lod),
        "pre_scores": Lod(scores[:, :1] if tied else r.floats([rows, 1], 0, 1), lod),
        "ids": Lod(r.ints([rows, width], 0, 9), lod) if r.flag() else None,
        "scores": Lod(scores, lod),
    }
    attrs = {"level": level, "beam_size": r.choice(1, 2, 3), "end_id": END}
    outputs = ["selected_ids", "selected_scores", "parent_idx"]
    return Op(op, inputs, attrs | {"is_accumulated": accumulated}, outputs=outputs)


def search_steps(r, beam):
    """The ids and then the scores of a search in which some sources end before others."""
    sources, count = r.integer(1, 3), r.choice(1, 3)
    lasts = [count, *r.integers(sources - 1, 1, count)]
    alive, lods = [1] * sources, [[list(range(sources + 1))] * 2]
    for step in range(1, count + 1):
        children = [
            r.rng.multinomial(beam if step <= last else 0, [1 / n] * n) if n else []
            for n, last in zip(alive, lasts, strict=True)
        ]
        lods.append([offsets_of(alive), offsets_of(np.concatenate(children).astype(int))])
        alive = [int(sum(each)) for each in children]
    ids = [Lod(r.ints([lod[1][-1], 1], 0, 3), lod) for lod in lods]
    return ids + [Lod(r.distinct([lod[1][-1], 1]), lod) for lod in lods]


def decode(beam, *tensors):
    arrays = paddle.tensor.create_array("int64"), paddle.tensor.create_array("float32")
    for i, tensor in enumerate(tensors):
        kind, step = divmod(i, len(tensors) // 2)
        paddle.tensor.array_write(tensor, paddle.full([1], step, "int64"), arrays[kind])
    return fluid.beam_sentences(*arrays, beam, END)


@cases("beam_search_decode")
def sentences(r, op):
    """Paddle 3's op refuses to be given arrays."""
    beam = r.choice(1, 2, 3)
    return Fn(decode, beam, *search_steps(r, beam), legacy=True, pir=False, dynamic=True)


@cases("beam_search_decode")
def broken_search(r, op):
    ids, scores = r.ints([2, 1]), r.floats([2, 1])
    first = [[0, 1, 2], [0, 1, 2]]
    second, error = r.choice(
        ([[0, 1, 3], [0, 1, 1, 2]], "does not continue"),
        ([[0, 2], [0, 1, 2]], "sources in entry 1"),
        ([[0, 1, 2]], "levels in the LoD"),
    )
    tensors = [Lod(x, lod) for x in (ids, scores) for lod in (first, second)]
    return Fn(decode, 2, *tensors, legacy=True, pir=False, error=error)
