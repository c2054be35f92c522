"""Small networks for the quantisers and Paddle-Lite's converter, one for each kind of rewrite."""

import numpy as np
import paddle
import paddle.nn.functional as F
from layers import IMAGE, SEQUENCE, Network, whole
from paddle import nn
from paddle.nn.initializer import Assign
from paddle.static.nn import cond, while_loop


def norm(channels):
    layer = nn.BatchNorm2D(channels)
    for value in layer.parameters():
        value.set_value(paddle.uniform([channels], min=0.5, max=1.5))
    return layer


def convolutions():
    return whole(
        nn.Sequential(
            *(nn.Conv2D(4, 6, 3, padding=1, bias_attr=False), norm(6), nn.ReLU()),
            *(nn.Conv2D(6, 6, 3, groups=6), nn.Hardswish(), nn.Conv2D(6, 5, 1), nn.MaxPool2D(2)),
            *(nn.Flatten(), nn.Linear(20, 7), nn.ReLU(), nn.Linear(7, 3)),
        )
    )


def transposed_convolutions():
    return whole(
        nn.Sequential(
            *(nn.Conv2DTranspose(4, 3, 2, 2), norm(3), nn.ReLU(), nn.Conv2DTranspose(3, 3, 2)),
            *(nn.Conv2DTranspose(3, 3, 2, groups=3), nn.Conv2D(3, 2, 3, 3)),
        )
    )


def uneven(*shape):
    """A weight whose rows and columns would get different scales."""
    value = paddle.randn(shape) * paddle.rand([shape[0], 1]) * paddle.rand([shape[1]])
    return paddle.create_parameter(shape, "float32", default_initializer=Assign(value))


def products():
    def forward(self, x):
        x = paddle.matmul(self.linear(x), self.square, transpose_y=True)
        x = paddle.matmul(x.tanh(), self.oblong, transpose_y=True)
        return paddle.matmul(self.left, x), paddle.matmul(x, x, transpose_x=True)

    weights = {"square": uneven(6, 6), "oblong": uneven(3, 6), "left": uneven(2, 5)}
    return Network(forward, linear=nn.Linear(4, 6), **weights)


def square_products():
    """Paddle cannot run what its quantisers make of `products`, and can run this."""

    def forward(self, x):
        x = paddle.matmul(x, self.weight, transpose_y=True)
        return paddle.matmul(x, x.tanh(), transpose_x=True)

    return Network(forward, weight=uneven(4, 4))


def embedding():
    def forward(self, x):
        return self.head(self.words(x.argmax(-1)) + x[:, :, :3])

    return Network(forward, words=nn.Embedding(4, 3), head=nn.Linear(3, 5))


def shared():
    def forward(self, x):
        x = self.conv(self.conv(x).tanh()) * self.conv.weight.mean()
        return self.linear(self.linear(x).tanh()), self.linear.weight.sum(0) * x

    conv = nn.Conv2D(4, 4, 3, padding=1, bias_attr=False)
    return Network(forward, conv=conv, linear=nn.Linear(6, 6, bias_attr=False))


def residual():
    def forward(self, x):
        x = F.relu(self.a(x) + x)
        x = x + self.b(x)
        gate = F.hardsigmoid(self.c(F.adaptive_avg_pool2d(x, 1)))
        return paddle.concat([F.avg_pool2d(x * gate, 2), self.d(x)], 1)

    convs = {name: nn.Conv2D(4, 4, 1) for name in "abc"}
    return Network(forward, d=nn.Conv2D(4, 2, 2, 2), **convs)


def attention():
    def forward(self, x):
        return self.layer(x, x[:, None, None, :, 0])

    return Network(forward, layer=nn.TransformerEncoderLayer(4, 2, 8))


def activations():
    kinds = [nn.ReLU(), nn.LeakyReLU(0.3), nn.PReLU(4), nn.Hardsigmoid(), nn.Swish(), nn.Tanh()]
    kinds += [nn.Sigmoid(), nn.PReLU(), nn.GELU(), nn.GELU(True), paddle.abs]

    def forward(self, x):
        pairs = list(zip(self.convs, kinds))  # noqa: B905
        after_convs = [kind(conv(x * 4)) for conv, kind in pairs]
        after_sums = [kind(x * 4 - after_convs[0]) for kind in kinds]
        after_scales = [kind(x * 5 + 1) * 2 + 3 for kind in kinds[:2]]
        return paddle.concat(after_convs + after_sums + after_scales, 1)

    slopes = nn.LayerList(kind for kind in kinds if isinstance(kind, nn.PReLU))
    return Network(forward, convs=nn.LayerList(nn.Conv2D(4, 4, 1) for _ in kinds), slopes=slopes)


def stacked_activations():
    pairs = [
        (nn.ReLU(), nn.Hardswish()),
        (nn.LeakyReLU(0.3), nn.PReLU()),
        (nn.Tanh(), nn.Sigmoid()),
    ]
    return whole(
        nn.Sequential(
            *(layer for pair in pairs for layer in (nn.Conv2D(4, 4, 1, bias_attr=False), *pair))
        )
    )


def fusions():
    """Patterns that the converter replaces with one op."""

    def forward(self, x):
        shuffled = x.reshape([2, 2, 2, 6, 6]).transpose([0, 2, 1, 3, 4]).reshape([2, 4, 6, 6])
        return [
            shuffled,
            F.softmax(x.transpose([0, 2, 3, 1])).transpose([0, 3, 1, 2]),
            F.normalize(x),
            F.pad(x, [1, 0, 2, 3], mode="reflect"),
            F.interpolate(x, scale_factor=2),
            (x > shuffled).astype("float32") + x,
            x * F.sigmoid(x),
            F.relu(x * shuffled * 3 + 1),
            x * shuffled.exp() * 3 + 1,
            self.conv(x) * 2 + 1,
            self.slope(self.a(x.flatten(1))),
            F.relu(self.b(x * 9)),
        ]

    linears = {"a": nn.Linear(144, 3), "b": nn.Linear(6, 3)}
    others = {"conv": nn.Conv2D(4, 2, 3), "slope": nn.PReLU(3)}
    return Network(forward, **linears, **others)


def constants():
    """Values that the converter computes itself, and casts that it leaves."""

    def forward(self, x):
        x = self.conv(x)
        ramp = paddle.arange(6, dtype="float32") * paddle.full([6], 0.5)
        rounded = (x > 0).astype("float32") + x.argmax(1, keepdim=True).astype("float32")
        return paddle.where(x > 0, x * ramp, paddle.ones_like(x)) + rounded, paddle.topk(x, 2)[0]

    return Network(forward, conv=nn.Conv2D(4, 4, 1))


def scalars():
    def forward(self, x):
        sizes = paddle.shape(x)
        flat = self.linear(x).reshape([sizes[0] * sizes[1], -1])
        return flat / flat.max() + x.mean() + x[0, 1, 2]

    return Network(forward, linear=nn.Linear(4, 3))


def pruned():
    """Mostly zeros: scattered, in pairs of output channels, and with whole channels left out."""
    convs = [nn.Conv2D(4, 16, 1), nn.Conv2D(16, 13, 1), nn.Conv2D(13, 8, 1, bias_attr=False)]
    rng = np.random.default_rng(0)
    kept = [rng.random(conv.weight.shape) < 0.3 for conv in convs]
    kept[1] = kept[1][np.arange(13) // 2]
    kept[2][:, ::2] = kept[2][3] = False
    for conv, mask in zip(convs, kept):  # noqa: B905
        conv.weight.set_value(conv.weight.numpy() * mask)
    return whole(nn.Sequential(convs[0], nn.ReLU(), convs[1], nn.Hardswish(), convs[2]))


def counter(value):
    return paddle.full([1], value, "int64")


def repeat(times, step, x):
    return while_loop(lambda i, x: i < times, lambda i, x: [i + 1, step(x)], [counter(0), x])[1]


def loop():
    def forward(self, x):
        return repeat(counter(3), lambda x: self.conv(x).tanh() + x, self.conv(x)) * 2

    return Network(forward, conv=nn.Conv2D(4, 4, 3, padding=1))


def branch():
    def forward(self, x):
        x = self.a(x)
        x = cond(x.abs().sum() > 0, lambda: self.b(x).tanh(), lambda: x * 2)
        return cond(x.abs().sum() < 0, lambda: self.b(x), lambda: self.c(x) + x)

    return Network(forward, **{name: nn.Linear(4, 4) for name in "abc"})


def nested():
    def forward(self, x):
        def step(i, x):
            x = repeat(counter(2), lambda x: self.a(x).tanh(), x)
            return [i + 1, cond(i < counter(1), lambda: self.b(x), lambda: x * 2)]

        return while_loop(lambda i, x: i < counter(3), step, [counter(0), x * 1.5])[1]

    return Network(forward, a=nn.Linear(4, 4), b=nn.Linear(4, 4))


def collected():
    def forward(self, x):
        def step(i, x, steps):
            x = self.linear(x).tanh()
            paddle.tensor.array_write(x, i + 1, steps)
            return [i + 1, x + paddle.tensor.array_read(steps, i), steps]

        start = [counter(0), x * 2, paddle.tensor.array_write(x, counter(0))]
        steps = while_loop(lambda i, *_: i < counter(3), step, start)[2]
        return paddle.concat(steps, 1)

    return Network(forward, linear=nn.Linear(4, 4))


def recurrent():
    def forward(self, x):
        return self.gru(self.lstm(x)[0])[0]

    return Network(forward, lstm=nn.LSTM(4, 3, direction="bidirect"), gru=nn.GRU(6, 2))


def by_name(shape, *builders):
    return {build.__name__: (build, shape) for build in builders}


QUANTIZABLE = by_name(IMAGE, convolutions, transposed_convolutions, shared, residual)
QUANTIZABLE |= by_name(SEQUENCE, products, square_products, embedding, attention)
NETWORKS = QUANTIZABLE | by_name(
    IMAGE, activations, stacked_activations, fusions, constants, pruned, loop
)
NETWORKS |= by_name(SEQUENCE, scalars, branch, nested, collected, recurrent)
