"""Layers that own their parameters before `forward` is traced, as trained ones do."""

from functools import partial

import paddle
from paddle import nn

SEQUENCE, IMAGE = (2, 5, 4), (2, 4, 6, 6)


class Network(nn.Layer):
    """`forward(self, x)` over members that were built beforehand."""

    def __init__(self, forward, **members):
        super().__init__()
        for name, member in members.items():
            setattr(self, name, member)
        self.compute = forward

    def forward(self, x):
        return self.compute(self, x)


def whole(layer):
    return Network(lambda self, x: paddle.utils.flatten(self.layer(x)), layer=layer)


def recurrent(kind, **options):
    return whole(kind(4, 3, **options))


def stepped(kind):
    return whole(nn.RNN(kind(4, 3), is_reverse=True))


def both_ways(kind):
    return whole(nn.BiRNN(kind(4, 3), kind(4, 3)))


def one_step(kind):
    return Network(lambda self, x: self.cell(x[:, 0])[0], cell=kind(4, 3))


def with_lengths(kind):
    def forward(self, x):
        return self.layer(x, sequence_length=paddle.to_tensor([5, 2]))[0]

    return Network(forward, layer=kind(4, 3, direction="bidirect"))


def encoder_and_decoder():
    def forward(self, x):
        _, state = self.encoder(x)
        return self.head(self.decoder(x, state)[0] + self.decoder(-x)[0] + self.side(x)[0])

    members = {"encoder": nn.LSTM(4, 3), "decoder": nn.LSTM(4, 3), "side": nn.GRU(4, 3)}
    return Network(forward, head=nn.Linear(3, 2), **members)


def recurrent_in_a_branch():
    def forward(self, x):
        return paddle.static.nn.cond(x.sum() > 0, lambda: self.a(x)[0], lambda: self.b(x)[0])

    return Network(forward, a=nn.LSTM(4, 3), b=nn.GRU(4, 3))


def tied():
    def forward(self, x):
        hidden = self.b(self.a(self.words(x.argmax(-1))))
        return paddle.matmul(hidden, self.words.weight, transpose_y=True)

    a, b = nn.Linear(3, 3), nn.Linear(3, 3)
    b.weight = a.weight
    return Network(forward, words=nn.Embedding(4, 3), a=a, b=b)


def unused():
    members = {"spare": nn.Linear(2, 7), "used": nn.Linear(4, 3), "idle": nn.LSTM(4, 3)}
    return Network(lambda self, x: self.used(x), **members)


def frozen():
    layer = nn.Linear(4, 3, weight_attr=paddle.ParamAttr(name="Z/w", trainable=False))
    layer.bias.stop_gradient = True
    return whole(layer)


def buffered(persistable):
    network = Network(lambda self, x: self.linear(x * self.gain), linear=nn.Linear(4, 3))
    network.register_buffer("gain", paddle.rand([4]), persistable=persistable)
    return network


def plain_tensors():
    def forward(self, x):
        return self.linear(x.multiply(self.gain).add(self.shift)).multiply(self.number)

    tensors = {"gain": paddle.rand([4]), "shift": paddle.rand([5, 1]), "number": paddle.rand([])}
    return Network(forward, linear=nn.Linear(4, 3), **tensors)


def listed():
    def forward(self, x):
        for weight, layer in zip(self.weights, self.layers):  # noqa: B905
            x = layer(x.multiply(weight))
        return x

    weights = nn.ParameterList([paddle.create_parameter([4], "float32") for _ in range(12)])
    return Network(
        forward, weights=weights, layers=nn.LayerList(nn.Linear(4, 4) for _ in range(12))
    )


def transformer():
    return Network(lambda self, x: self.layer(x, x), layer=nn.Transformer(4, 2, 1, 1, 8))


def image_layers():
    return whole(
        nn.Sequential(
            *(nn.Conv2D(4, 4, 3), nn.BatchNorm2D(4), nn.PReLU(4), nn.InstanceNorm2D(4)),
            *(nn.GroupNorm(2, 4), nn.BatchNorm2D(4, weight_attr=False, bias_attr=False)),
            *(nn.BatchNorm(4), nn.Dropout2D(), nn.LayerNorm([4, 4])),
        )
    )


def normalised(norm, layer, **options):
    return whole(norm(layer(), **options))


def spectral_layer():
    def forward(self, x):
        return x @ self.norm(self.linear.weight)

    return Network(forward, linear=nn.Linear(4, 3), norm=nn.SpectralNorm([4, 3], power_iters=2))


LINEAR, CONV = partial(nn.Linear, 4, 3), partial(nn.Conv2D, 4, 2, 3)
WEIGHT_NORM = partial(normalised, nn.utils.weight_norm)
SPECTRAL_NORM = partial(normalised, nn.utils.spectral_norm)

# How to build each, and its input's shape.
LAYERS = {
    "encoder_and_decoder": (encoder_and_decoder, SEQUENCE),
    "recurrent_in_a_branch": (recurrent_in_a_branch, SEQUENCE),
    "lstm_projected": (partial(recurrent, nn.LSTM, proj_size=2), SEQUENCE),
    "rnn_relu": (partial(recurrent, nn.SimpleRNN, activation="relu"), SEQUENCE),
    "tied": (tied, SEQUENCE),
    "unused": (unused, SEQUENCE),
    "frozen": (frozen, SEQUENCE),
    "buffer": (partial(buffered, True), SEQUENCE),
    "passing_buffer": (partial(buffered, False), SEQUENCE),
    "plain_tensors": (plain_tensors, SEQUENCE),
    "listed": (listed, SEQUENCE),
    "transformer": (transformer, SEQUENCE),
    "image_layers": (image_layers, IMAGE),
    "weight_norm_linear": (partial(WEIGHT_NORM, LINEAR, dim=1), SEQUENCE),
    "weight_norm_whole": (partial(WEIGHT_NORM, LINEAR, dim=None), SEQUENCE),
    "weight_norm_conv": (partial(WEIGHT_NORM, CONV), IMAGE),
    "spectral_norm_linear": (partial(SPECTRAL_NORM, LINEAR), SEQUENCE),
    "spectral_norm_conv": (partial(SPECTRAL_NORM, CONV), IMAGE),
    "spectral_layer": (spectral_layer, SEQUENCE),
}
for name, layer, cell in (
    ("lstm", nn.LSTM, nn.LSTMCell),
    ("gru", nn.GRU, nn.GRUCell),
    ("rnn", nn.SimpleRNN, nn.SimpleRNNCell),
):
    stack = {"num_layers": 2, "direction": "bidirect", "dropout": 0.5}
    builders = {
        "": partial(recurrent, layer),
        "_stacked": partial(recurrent, layer, **stack),
        "_time_major": partial(recurrent, layer, time_major=True),
        "_lengths": partial(with_lengths, layer),
        "_cell": partial(one_step, cell),
        "_cell_stepped": partial(stepped, cell),
        "_cell_both_ways": partial(both_ways, cell),
    }
    LAYERS |= {name + suffix: (build, SEQUENCE) for suffix, build in builders.items()}
