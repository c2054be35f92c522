"""A translator as Paddle 1 wrote them: a GRU encoder, attention, and a beam search in a `while`."""

import sys

import numpy as np
import paddle
from fluid import (
    append,
    apply,
    array,
    beam_sentences,
    beam_step,
    counter,
    loop,
    read,
    variable,
    write,
)
from model_cases import Case

PADDLES = (2,)
WORDS, WIDTH, BEAM, LONGEST, START, END = 40, 32, 4, 12, 0, 1
# The lengths of each case's sentences.
BATCHES = ([7], [3, 9, 1, 5, 6, 4], [1, 1])


class Translator:
    def __init__(self):
        self.rng = np.random.default_rng(0)

    def weight(self, *shape, gain=1.5, values=None):
        if values is None:
            values = self.rng.normal(0, gain / np.sqrt(shape[0]), shape)
        start = paddle.nn.initializer.Assign(np.float32(values))
        return paddle.create_parameter(list(shape), "float32", default_initializer=start)

    def embed(self, ids):
        inputs = {"W": self.weight(WORDS, WIDTH, gain=np.sqrt(WORDS)), "Ids": ids}
        return append("lookup_table", inputs, {"Out": variable()})[0]

    def fc(self, inputs, size, gain=1.5, bias=None):
        products = [apply("mul", x, self.weight(WIDTH, size, gain=gain)) for x in inputs]
        total = apply("sum", products) if len(products) > 1 else products[0]
        return apply("elementwise_add", total, self.weight(size, gain=0.3, values=bias), axis=1)

    def encode(self, source):
        gates = self.fc([self.embed(source)], 3 * WIDTH)
        slots = ("Hidden", "BatchGate", "BatchResetHiddenPrev", "BatchHidden")
        inputs = {"Input": gates, "Weight": self.weight(WIDTH, 3 * WIDTH)}
        return append("gru", inputs, {slot: variable() for slot in slots})[0]

    def pool(self, x, kind):
        outputs = {"Out": variable(), "MaxIndex": variable("int32")}
        return append("sequence_pool", {"X": x}, outputs, pooltype=kind, is_test=True)[0]

    def attend(self, state, memory):
        queries = apply("sequence_expand", self.fc([state], WIDTH), memory)
        energies = self.fc([apply("tanh", apply("elementwise_add", memory, queries))], 1)
        shares = apply("reshape", apply("sequence_softmax", energies), shape=[-1])
        return self.pool(apply("elementwise_mul", memory, shares, axis=0), "SUM")

    def step(self, ids, scores, state, memory):
        """The next state of each hypothesis, and the words and scores that the search selects."""
        gates = self.fc([self.attend(state, memory), self.embed(ids)], 3 * WIDTH)
        inputs = {"Input": gates, "HiddenPrev": state, "Weight": self.weight(WIDTH, 3 * WIDTH)}
        outputs = {slot: variable() for slot in ("Hidden", "Gate", "ResetHiddenPrev")}
        state = append("gru_unit", inputs, outputs)[0]
        ends_often = np.eye(WORDS)[END] * 3
        logits = self.fc([apply("lod_reset", state, scores)], WORDS, gain=4, bias=ends_often)
        outputs = {"Out": variable(), "Indices": variable("int64")}
        chances, words = append("top_k", {"X": apply("softmax", logits)}, outputs, k=BEAM)
        so_far = apply("reshape", scores, shape=[-1])
        totals = apply("elementwise_add", apply("log", chances), so_far, axis=0)
        return state, *beam_step(ids, scores, words, totals, BEAM, END)

    def translate(self, source, first_ids, first_scores):
        memory, i, longest = self.encode(source), counter(0), counter(LONGEST)
        ids, scores = write(first_ids, i, array("int64")), write(first_scores, i, array())
        states, memories = write(self.pool(memory, "LAST"), i, array()), write(memory, i, array())
        goes_on = apply("less_than", i, longest, out=variable("bool"))
        with loop(goes_on):
            last_scores = read(scores, i)
            state = apply("sequence_expand", read(states, i), last_scores)
            memory = apply("sequence_expand", read(memories, i), last_scores)
            state, new_ids, new_scores = self.step(read(ids, i), last_scores, state, memory)
            apply("increment", i, out=i)
            for value, to in zip(
                (new_ids, new_scores, state, memory), (ids, scores, states, memories), strict=True
            ):
                write(value, i, to)
            has_ended = apply("is_empty", new_ids, out=variable("bool"))
            is_alive = apply("logical_not", has_ended, out=variable("bool"))
            has_room = apply("less_than", i, longest, out=variable("bool"))
            apply("logical_and", has_room, is_alive, out=goes_on)
        return beam_sentences(ids, scores, BEAM, END)


def run_case(executor, model, lengths):
    program, _, fetches = model
    count = len(lengths)
    inputs = {
        "source": np.random.default_rng(count).integers(2, WORDS, (sum(lengths), 1)),
        "first_ids": np.full((count, 1), START),
        "first_scores": np.zeros((count, 1), np.float32),
    }
    one_each = [list(range(count + 1))] * 2
    lod = {"source": [[0, *np.cumsum(lengths).tolist()]]}
    lod |= {"first_ids": one_each, "first_scores": one_each}
    feed = {name: paddle.base.core.LoDTensor() for name in inputs}
    for name, tensor in feed.items():
        tensor.set(inputs[name], paddle.CPUPlace())
        tensor.set_lod(lod[name])
    results = executor.run(program, feed, fetches, return_numpy=False)
    outputs, output_lod = [np.array(x) for x in results], [x.lod() for x in results]
    reference = f"paddle-{paddle.__version__}"
    return Case(inputs, outputs, ["exact", "close"], reference, lod, output_lod)


def make(folder):
    paddle.enable_static()
    feeds = [
        paddle.static.data("source", [-1, 1], "int64", 1),
        paddle.static.data("first_ids", [-1, 1], "int64", 2),
        paddle.static.data("first_scores", [-1, 1], "float32", 2),
    ]
    sentences = Translator().translate(*feeds)
    executor, prefix = paddle.static.Executor(paddle.CPUPlace()), str(folder / "inference")
    executor.run(paddle.static.default_startup_program())
    paddle.static.save_inference_model(prefix, feeds, sentences, executor, clip_extra=False)
    model = paddle.static.load_inference_model(prefix, executor)

    longest = []  # for each case, the length of each source's longest sentence
    for index, lengths in enumerate(BATCHES):
        case = run_case(executor, model, lengths)
        case.write(folder / f"case{index}")
        longest.append(np.diff(case.output_lod[0][1]).reshape(-1, BEAM).max(axis=1))
    ends_early = [(sources < LONGEST).any() and (sources > LONGEST).any() for sources in longest]
    if not any(ends_early) or not any((sources < LONGEST).all() for sources in longest):
        sys.exit("one search must go on after a source has ended, and one must end early")
