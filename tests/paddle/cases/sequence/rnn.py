import paddle
from cases.sequence.recurrent import weights
from oracle import Fn, Op, cases

GATES = {"LSTM": 4, "GRU": 3, "RNN_TANH": 1, "RNN_RELU": 1}


@cases("rnn")
def rnn(r, op):
    mode, layers, directions = r.choice(*GATES), r.choice(1, 2), r.choice(1, 2)
    steps, batch, features, size = r.integer(1, 4), *r.integers(3, 1, 3)
    gates, cells = GATES[mode] * size, layers * directions
    depths = [
        depth
        for cell in range(cells)
        for depth in (features if cell < directions else directions * size, size)
    ]
    states = 2 if mode == "LSTM" else 1
    inputs = {
        "Input": r.floats([steps, batch, features]),
        "PreState": [weights(r, cells, batch, size) for _ in range(states)],
        "WeightList": [weights(r, gates, depth) for depth in depths]
        + [weights(r, gates) for _ in depths],
        "SequenceLength": r.choice(None, r.ints([batch], 1, steps, "int32")),
    }
    if r.flag():
        inputs["Input"] = inputs["Input"].astype("float64").round(5)
        for slot in ("PreState", "WeightList"):
            inputs[slot] = [array.astype("float64").round(5) for array in inputs[slot]]
    attrs = {
        "mode": mode,
        "num_layers": layers,
        "is_bidirec": directions == 2,
        "input_size": features,
        "hidden_size": size,
        "is_test": True,
    }
    return Op(op, inputs, attrs, {"Out": 1, "State": states}, unchecked=["DropoutState"])


@cases("rnn")
def exported(r, op):
    layer = r.choice(paddle.nn.LSTM, paddle.nn.GRU, paddle.nn.SimpleRNN)
    direction = r.choice("forward", "bidirect")

    def function(x, lengths=None):
        network = layer(2, 2, direction=direction)
        network.eval()
        return network(x, sequence_length=lengths)

    lengths = r.choice([], [r.ints([2], 1, 3, "int32")])
    return Fn(function, r.floats([2, 3, 2]), *lengths, legacy=True)
