"""Networks over sound and text, each with the layers and proportions of a published family."""

import paddle
import paddle.nn.functional as F
from paddle import nn
from picture_networks import Residual
from workloads import CACHE_SHAPE, DECODER_LAYERS


class ReceptiveFields(nn.Layer):
    """The mean of three stacks of dilated convolutions, each with another size of kernel."""

    def __init__(self, width):
        super().__init__()

        def block(size, step):
            dilated = nn.Conv1D(width, width, size, padding=size // 2 * step, dilation=step)
            plain = nn.Conv1D(width, width, size, padding=size // 2)
            return Residual(nn.LeakyReLU(0.1), dilated, nn.LeakyReLU(0.1), plain)

        self.stacks = nn.LayerList(
            nn.Sequential(*(block(size, step) for step in (1, 3, 5))) for size in (3, 7, 11)
        )

    def forward(self, x):
        return (self.stacks[0](x) + self.stacks[1](x) + self.stacks[2](x)) / 3


class HifiGan(nn.Layer):
    """HiFi-GAN V2, with MelGAN's reflected padding at its ends. A frame becomes 256 samples."""

    def __init__(self):
        super().__init__()
        layers = [nn.Pad1D(3, "reflect"), nn.Conv1D(80, 128, 7)]
        for width, times in ((64, 8), (32, 8), (16, 2), (8, 2)):
            widen = nn.Conv1DTranspose(2 * width, width, 2 * times, times, times // 2)
            layers += [nn.LeakyReLU(0.1), widen, ReceptiveFields(width)]
        ending = nn.LeakyReLU(), nn.Pad1D(3, "reflect"), nn.Conv1D(8, 1, 7), nn.Tanh()
        self.layers = nn.Sequential(*layers, *ending)
        # Paddle's own initial weights would double the signal in every block.
        for weight in self.parameters():
            if weight.ndim == 3:
                weight.set_value(weight * 0.6)

    def forward(self, mel):
        return self.layers(mel)


class LongEncoder(nn.Layer):
    """BERT-mini's four layers, with token 0 masked as padding."""

    def __init__(self):
        super().__init__()
        self.words, self.positions = nn.Embedding(1000, 256), nn.Embedding(2048, 256)
        self.norm = nn.LayerNorm(256)
        layer = nn.TransformerEncoderLayer(256, 4, 1024, activation="gelu")
        self.layers = nn.TransformerEncoder(layer, 4)

    def forward(self, tokens):
        places = paddle.arange(paddle.shape(tokens)[1], dtype="int64")
        mask = (tokens == 0).astype("float32").unsqueeze([1, 2]) * -1e4
        return self.layers(self.norm(self.words(tokens) + self.positions(places)), mask)


_, KEY_HEADS, _, HEAD_SIZE = CACHE_SHAPE
HEADS = 12
WIDTH = HEADS * HEAD_SIZE


def linear(inputs, outputs):
    return nn.Linear(inputs, outputs, bias_attr=False)


class RmsNorm(nn.Layer):
    def __init__(self):
        super().__init__()
        self.weight = self.create_parameter([WIDTH])

    def forward(self, x):
        return x * paddle.rsqrt(x.pow(2).mean(axis=-1, keepdim=True) + 1e-6) * self.weight


def as_heads(x, count):
    return x.reshape([0, 0, count, HEAD_SIZE]).transpose([0, 2, 1, 3])


def rotated(x, cos, sin):
    first, second = paddle.split(x, 2, axis=-1)
    return x * cos + paddle.concat([-second, first], axis=-1) * sin


def for_every_head(x):
    return x.unsqueeze(2).tile([1, 1, HEADS // KEY_HEADS, 1, 1]).reshape([0, HEADS, -1, HEAD_SIZE])


class DecoderLayer(nn.Layer):
    def __init__(self):
        super().__init__()
        self.before, self.between = RmsNorm(), RmsNorm()
        self.query, self.out = linear(WIDTH, WIDTH), linear(WIDTH, WIDTH)
        self.key, self.value = (linear(WIDTH, KEY_HEADS * HEAD_SIZE) for _ in range(2))
        self.gate, self.up, self.down = (
            linear(WIDTH, 2048),
            linear(WIDTH, 2048),
            linear(2048, WIDTH),
        )

    def forward(self, x, keys, values, cos, sin):
        normal = self.before(x)
        query = rotated(as_heads(self.query(normal), HEADS), cos, sin)
        keys = paddle.concat([keys, rotated(as_heads(self.key(normal), KEY_HEADS), cos, sin)], 2)
        values = paddle.concat([values, as_heads(self.value(normal), KEY_HEADS)], 2)
        scores = paddle.matmul(query * HEAD_SIZE**-0.5, for_every_head(keys), transpose_y=True)
        mixed = F.softmax(scores).matmul(for_every_head(values))
        x = x + self.out(mixed.transpose([0, 2, 1, 3]).reshape([0, 0, WIDTH]))
        normal = self.between(x)
        return x + self.down(F.silu(self.gate(normal)) * self.up(normal)), keys, values


class DecoderStep(nn.Layer):
    """One token of a Llama-style decoder. It takes each layer's cache, and returns it grown."""

    def __init__(self):
        super().__init__()
        self.words, self.norm, self.head = nn.Embedding(8000, WIDTH), RmsNorm(), linear(WIDTH, 8000)
        self.layers = nn.LayerList(DecoderLayer() for _ in range(DECODER_LAYERS))
        rates = 1e4 ** (paddle.arange(0, HEAD_SIZE, 2, dtype="float32") / -HEAD_SIZE)
        angles = paddle.arange(2048, dtype="float32").outer(paddle.concat([rates, rates]))
        self.register_buffer("cos", angles.cos())
        self.register_buffer("sin", angles.sin())

    def forward(self, tokens, caches):
        place = paddle.shape(caches[0])[2:3]
        cos, sin = self.cos.gather(place), self.sin.gather(place)
        x, grown = self.words(tokens), []
        for index, layer in enumerate(self.layers):
            x, keys, values = layer(x, caches[2 * index], caches[2 * index + 1], cos, sin)
            grown += [keys, values]
        return [self.head(self.norm(x)), *grown]
