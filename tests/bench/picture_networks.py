"""Networks over pictures, each with the layers and proportions of a published family."""

import paddle
import paddle.nn.functional as F
from paddle import nn


def conv(inputs, outputs, size=3, stride=1, act=nn.ReLU, groups=1, dilation=1):
    padding = size // 2 * dilation
    layer = nn.Conv2D(inputs, outputs, size, stride, padding, dilation, groups, bias_attr=False)
    return nn.Sequential(layer, nn.BatchNorm2D(outputs), *([act()] if act else []))


def resized_like(x, other):
    return F.interpolate(x, paddle.shape(other)[2:], mode="bilinear")


def enlarged(x, times=2):
    return F.interpolate(x, scale_factor=times, mode="nearest")


def chained(x, layers):
    """The output of each layer in turn."""
    outputs = []
    for layer in layers:
        x = layer(x)
        outputs.append(x)
    return outputs


class Residual(nn.Layer):
    def __init__(self, *layers, act=nn.Identity):
        super().__init__()
        self.body, self.act = nn.Sequential(*layers), act()

    def forward(self, x):
        return self.act(x + self.body(x))


class HalvingBlock(nn.Layer):
    """STDC's block: ever narrower convolutions, whose outputs are joined."""

    def __init__(self, inputs, width):
        super().__init__()
        sizes = [width // 2, width // 4, width // 8, width // 8]
        self.layers = nn.LayerList([conv(inputs, sizes[0], 1), *map(conv, sizes[:-1], sizes[1:])])

    def forward(self, x):
        return paddle.concat(chained(x, self.layers), axis=1)


class AttentionFusion(nn.Layer):
    def __init__(self, fine, coarse, outputs):
        super().__init__()
        self.fine, self.out = conv(fine, coarse), conv(coarse, outputs)
        self.attention = nn.Sequential(conv(4, 2), conv(2, 1, act=nn.Sigmoid))

    def forward(self, fine, coarse):
        fine, coarse = self.fine(fine), resized_like(coarse, fine)
        summary = []
        for x in (fine, coarse):
            summary += [x.mean(axis=1, keepdim=True), x.max(axis=1, keepdim=True)]
        weight = self.attention(paddle.concat(summary, axis=1))
        return self.out(fine * weight + coarse * (1 - weight))


class Segmenter(nn.Layer):
    """After PP-LiteSeg-T. It gives each pixel one of 19 classes."""

    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(conv(3, 32, stride=2), conv(32, 64, stride=2))
        self.stages = nn.LayerList(
            nn.Sequential(nn.AvgPool2D(3, 2, 1), HalvingBlock(a, b), HalvingBlock(b, b))
            for a, b in ((64, 256), (256, 512), (512, 1024))
        )
        self.pyramid = nn.LayerList(
            nn.Sequential(nn.AdaptiveAvgPool2D(side), conv(1024, 128, 1)) for side in (1, 2, 4)
        )
        self.context = conv(128, 128)
        self.middle, self.fine = AttentionFusion(512, 128, 64), AttentionFusion(256, 64, 32)
        self.classes = nn.Sequential(conv(32, 32), nn.Conv2D(32, 19, 1))

    def forward(self, x):
        fine, middle, coarse = chained(self.stem(x), self.stages)
        one, two, four = [resized_like(level(coarse), coarse) for level in self.pyramid]
        features = self.fine(fine, self.middle(middle, self.context(one + two + four)))
        return resized_like(self.classes(features), x).argmax(axis=1, dtype="int32")


class ShuffleBlock(nn.Layer):
    def __init__(self, width):
        super().__init__()
        self.width, half = width, width // 2
        self.body = nn.Sequential(
            conv(half, half, 1), conv(half, half, groups=half, act=None), conv(half, half, 1)
        )

    def forward(self, x):
        kept, changed = paddle.split(x, 2, axis=1)
        x = paddle.concat([kept, self.body(changed)], axis=1)
        height, width = x.shape[2:]
        x = x.reshape([0, 2, self.width // 2, height, width]).transpose([0, 2, 1, 3, 4])
        return x.reshape([0, self.width, height, width])


def separable(inputs, outputs, stride=1):
    return nn.Sequential(conv(inputs, inputs, 3, stride, None, inputs), conv(inputs, outputs, 1))


class Exchange(nn.Layer):
    """Shuffle blocks at each resolution, after which neighbouring resolutions are mixed."""

    def __init__(self, widths):
        super().__init__()
        self.branches = nn.LayerList(nn.Sequential(*map(ShuffleBlock, (w, w))) for w in widths)
        pairs = list(zip(widths, widths[1:], strict=False))
        self.down = nn.LayerList(separable(fine, coarse, 2) for fine, coarse in pairs)
        self.up = nn.LayerList(conv(coarse, fine, 1, act=None) for fine, coarse in pairs)

    def forward(self, levels):
        levels = [branch(levels[index]) for index, branch in enumerate(self.branches)]
        mixed = list(levels)
        for index in range(len(levels) - 1):
            mixed[index] = mixed[index] + enlarged(self.up[index](levels[index + 1]))
            mixed[index + 1] = mixed[index + 1] + self.down[index](levels[index])
        return [F.relu(x) for x in mixed]


class Keypoints(nn.Layer):
    """After PP-TinyPose's Lite-HRNet. It gives a heat map for each of 17 joints."""

    def __init__(self):
        super().__init__()
        widths = (40, 80, 160, 320)
        self.stem = conv(3, 32, stride=2)
        self.levels = nn.LayerList(map(separable, (32, *widths), widths, [2] * 4))
        self.exchanges = nn.LayerList(Exchange(widths) for _ in range(4))
        self.heat = nn.Conv2D(40, 17, 1)

    def forward(self, x):
        levels = chained(self.stem(x), self.levels)
        for exchange in self.exchanges:
            levels = exchange(levels)
        return self.heat(levels[0])


def smooth(inputs, outputs, size=3, stride=1):
    return conv(inputs, outputs, size, stride, nn.Swish)


class PartialStage(nn.Layer):
    """Half of the channels pass through the blocks, and every step's output is kept."""

    def __init__(self, inputs, width, count=1):
        super().__init__()
        half = width // 2
        self.first, self.last = smooth(inputs, width, 1), smooth(half * (2 + count), width, 1)
        self.blocks = nn.LayerList(
            Residual(smooth(half, half), smooth(half, half)) for _ in range(count)
        )

    def forward(self, x):
        kept, changed = paddle.split(self.first(x), 2, axis=1)
        return self.last(paddle.concat([kept, changed, *chained(changed, self.blocks)], axis=1))


class PathAggregation(nn.Layer):
    """Mixes three resolutions from coarse to fine, and back."""

    def __init__(self, fine, middle, coarse):
        super().__init__()
        self.to_middle = PartialStage(coarse + middle, middle)
        self.to_fine = PartialStage(middle + fine, fine)
        self.from_fine, self.from_middle = smooth(fine, fine, 3, 2), smooth(middle, middle, 3, 2)
        self.middle = PartialStage(fine + middle, middle)
        self.coarse = PartialStage(middle + coarse, coarse)

    def forward(self, fine, middle, coarse):
        middle = self.to_middle(paddle.concat([enlarged(coarse), middle], axis=1))
        fine = self.to_fine(paddle.concat([enlarged(middle), fine], axis=1))
        middle = self.middle(paddle.concat([self.from_fine(fine), middle], axis=1))
        return fine, middle, self.coarse(paddle.concat([self.from_middle(middle), coarse], axis=1))


def cell_centres(side):
    steps = (paddle.arange(side, dtype="float32") + 0.5) / side
    return paddle.stack(paddle.meshgrid(steps, steps)[::-1], axis=-1).reshape([-1, 2])


class Yolo(nn.Layer):
    """After YOLOv8-n, exported without suppression. It gives a box and 80 scores for each cell."""

    SIDE, BINS = 416, 16

    def __init__(self):
        super().__init__()
        self.stem = smooth(3, 16, 3, 2)
        self.stages = nn.LayerList(
            nn.Sequential(smooth(width // 2, width, 3, 2), PartialStage(width, width, count))
            for width, count in ((32, 1), (64, 2), (128, 2), (256, 1))
        )
        self.narrow, self.widen = smooth(256, 128, 1), smooth(512, 256, 1)
        self.pools = nn.LayerList(nn.MaxPool2D(5, 1, 2) for _ in range(3))
        self.neck = PathAggregation(64, 128, 256)
        self.distances, self.scores = (
            nn.LayerList(
                nn.Sequential(smooth(width, n), smooth(n, n), nn.Conv2D(n, n, 1))
                for width in (64, 128, 256)
            )
            for n in (4 * self.BINS, 80)
        )
        sides = [self.SIDE // stride for stride in (8, 16, 32)]
        self.register_buffer("centres", paddle.concat([cell_centres(side) for side in sides]))
        sizes = [paddle.full([side * side, 1], 1 / side) for side in sides]
        self.register_buffer("cell_sizes", paddle.concat(sizes))

    def forward(self, image):
        _, fine, middle, coarse = chained(self.stem(image), self.stages)
        coarse = self.narrow(coarse)
        coarse = self.widen(paddle.concat([coarse, *chained(coarse, self.pools)], axis=1))
        distances, scores = [], []
        for index, x in enumerate(self.neck(fine, middle, coarse)):
            distances.append(self.distances[index](x).flatten(2))
            scores.append(self.scores[index](x).flatten(2))
        bins = paddle.concat(distances, axis=2).transpose([0, 2, 1]).reshape([0, 0, 4, self.BINS])
        reach = (F.softmax(bins) * paddle.arange(self.BINS, dtype="float32")).sum(axis=-1)
        before, after = paddle.split(reach * self.cell_sizes, 2, axis=-1)
        boxes = paddle.concat([self.centres - before, self.centres + after], axis=-1)
        return boxes * self.SIDE, F.sigmoid(paddle.concat(scores, axis=2))


def perceptron(inputs, hidden, outputs, act=nn.ReLU):
    return nn.Sequential(nn.Linear(inputs, hidden), act(), nn.Linear(hidden, outputs))


class DeformableLayer(nn.Layer):
    """Queries attend to each other, and then to a few points of each resolution near their box."""

    HEADS, POINTS = 8, 4

    def __init__(self, width, sides):
        super().__init__()
        self.sides, samples = sides, self.HEADS * len(sides) * self.POINTS
        self.among_queries = nn.MultiHeadAttention(width, self.HEADS)
        self.offsets, self.weights = nn.Linear(width, 2 * samples), nn.Linear(width, samples)
        self.values, self.out = nn.Linear(width, width), nn.Linear(width, width)
        self.feed = perceptron(width, 4 * width, width)
        self.norms = nn.LayerList(nn.LayerNorm(width) for _ in range(3))

    def sample(self, queries, boxes, memory):
        count, levels = queries.shape[1], len(self.sides)
        offsets = self.offsets(queries).reshape([count, self.HEADS, levels, self.POINTS, 2])
        centres, sizes = paddle.split(boxes.reshape([count, 1, 1, 1, 4]), 2, axis=-1)
        grids = (2 * (centres + offsets * sizes / (2 * self.POINTS)) - 1).transpose([1, 0, 2, 3, 4])
        values = paddle.split(self.values(memory), [side * side for side in self.sides], axis=1)
        found = []
        for level, side in enumerate(self.sides):
            planes = values[level].transpose([0, 2, 1]).reshape([self.HEADS, -1, side, side])
            found.append(F.grid_sample(planes, grids[:, :, level], align_corners=False))
        weights = F.softmax(self.weights(queries).reshape([count, self.HEADS, -1]))
        mixed = paddle.stack(found, axis=-2).flatten(-2) * weights.transpose([1, 0, 2]).unsqueeze(1)
        return self.out(mixed.sum(axis=-1).reshape([1, -1, count]).transpose([0, 2, 1]))

    def forward(self, x, places, boxes, memory):
        x = self.norms[0](x + self.among_queries(x + places, x + places, x))
        x = self.norms[1](x + self.sample(x + places, boxes, memory))
        return self.norms[2](x + self.feed(x))


def basic_block(width, size=3, dilation=1):
    layers = (conv(width, width, size, act=act, dilation=dilation) for act in (nn.ReLU, None))
    return Residual(*layers, act=nn.ReLU)


class Detr(nn.Layer):
    """After RT-DETR-R18. It gives the best score and the box of each of 300 queries."""

    SIDE, WIDTH, QUERIES = 320, 256, 300

    def __init__(self):
        super().__init__()
        width, sides = self.WIDTH, [self.SIDE // stride for stride in (8, 16, 32)]
        stem = conv(3, 32, stride=2), conv(32, 64), nn.MaxPool2D(3, 2, 1), basic_block(64)
        self.stem = nn.Sequential(*stem)
        self.stages = nn.LayerList(
            nn.Sequential(conv(n // 2, n, stride=2), basic_block(n)) for n in (128, 256, 512)
        )
        self.project = nn.LayerList(conv(n, width, 1, act=None) for n in (128, 256, 512))
        self.encoder = nn.TransformerEncoderLayer(width, 8, 4 * width, activation="gelu")
        self.neck = PathAggregation(width, width, width)
        self.select = nn.Sequential(nn.Linear(width, width), nn.LayerNorm(width))
        self.first_scores, self.scores = nn.Linear(width, 80), nn.Linear(width, 80)
        self.places = perceptron(4, 2 * width, width)
        self.layers = nn.LayerList(DeformableLayer(width, sides) for _ in range(3))
        self.moves = nn.LayerList(perceptron(width, width, 4) for _ in range(3))
        centres = paddle.concat([cell_centres(side) for side in sides])
        anchors = paddle.concat([centres, paddle.full_like(centres, 0.1)], axis=1)
        self.register_buffer("anchors", paddle.logit(anchors))

    def forward(self, image):
        levels = chained(self.stem(image), self.stages)
        fine, middle, coarse = [layer(levels[index]) for index, layer in enumerate(self.project)]
        tokens = self.encoder(coarse.flatten(2).transpose([0, 2, 1]))
        levels = self.neck(fine, middle, tokens.transpose([0, 2, 1]).reshape(coarse.shape))
        memory = paddle.concat([x.flatten(2).transpose([0, 2, 1]) for x in levels], axis=1)
        proposals = self.select(memory)
        best = self.first_scores(proposals).max(axis=-1).topk(self.QUERIES)[1].flatten()
        x, logits = proposals.gather(best, axis=1), self.anchors.gather(best).unsqueeze(0)
        for index, layer in enumerate(self.layers):
            boxes = F.sigmoid(logits)
            x = layer(x, self.places(boxes), boxes, memory)
            logits = logits + 0.2 * self.moves[index](x)
        scores = F.sigmoid(self.scores(x)).max(axis=-1, keepdim=True)
        return paddle.concat([scores, F.sigmoid(logits)], axis=-1)[0]


class AggregatingBlock(nn.Layer):
    """PP-HGNetV2's block: the outputs of six layers are joined, squeezed and widened."""

    def __init__(self, inputs, width, outputs, is_light):
        super().__init__()

        def layer(source):
            if not is_light:
                return conv(source, width)
            return nn.Sequential(
                conv(source, width, 1, act=None), conv(width, width, 5, groups=width)
            )

        self.layers = nn.LayerList(map(layer, [inputs] + [width] * 5))
        joined, half = inputs + 6 * width, outputs // 2
        self.out = nn.Sequential(conv(joined, half, 1), conv(half, outputs, 1))

    def forward(self, x):
        return self.out(paddle.concat([x, *chained(x, self.layers)], axis=1))


def server_stages(strides):
    sizes = (48, 48, 128), (128, 96, 512), (512, 192, 1024), (1024, 384, 2048)
    return nn.LayerList(
        nn.Sequential(
            conv(inputs, inputs, 3, stride, None, inputs),
            AggregatingBlock(inputs, width, outputs, is_light=inputs >= 512),
        )
        for (inputs, width, outputs), stride in zip(sizes, strides, strict=True)
    )


class ServerDetector(nn.Layer):
    """After PP-OCRv5's server detector, whose neck has 9×9 convolutions."""

    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(conv(3, 32, stride=2), conv(32, 32, stride=2), conv(32, 48, 1))
        self.stages = server_stages([1, 2, 2, 2])
        self.lateral = nn.LayerList(nn.Conv2D(n, 256, 1) for n in (128, 512, 1024, 2048))
        self.wide = nn.LayerList(nn.Conv2D(256, 64, 9, padding=4) for _ in range(4))
        self.head = nn.Sequential(
            conv(256, 64),
            nn.Conv2DTranspose(64, 64, 2, 2),
            nn.BatchNorm2D(64),
            nn.ReLU(),
            nn.Conv2DTranspose(64, 1, 2, 2),
            nn.Sigmoid(),
        )

    def forward(self, x):
        levels = chained(self.stem(x), self.stages)
        levels = [layer(levels[index]) for index, layer in enumerate(self.lateral)]
        for index in (2, 1, 0):
            levels[index] = levels[index] + enlarged(levels[index + 1])
        levels = [layer(levels[index]) for index, layer in enumerate(self.wide)]
        levels[1:] = [enlarged(levels[index], 2**index) for index in (1, 2, 3)]
        return self.head(paddle.concat(levels, axis=1))


class TransformerBlock(nn.Layer):
    """With queries, keys and values from one product, as PaddleClas and PaddleOCR write it."""

    def __init__(self, width, heads, hidden, act):
        super().__init__()
        self.heads, self.size = heads, width // heads
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.out = nn.Linear(width, width)
        self.feed = Residual(nn.LayerNorm(width), perceptron(width, hidden, width, act))

    def forward(self, x):
        parts = self.project(x).reshape([0, 0, 3, self.heads, self.size]).transpose([2, 0, 3, 1, 4])
        weights = F.softmax(parts[0].matmul(parts[1].transpose([0, 1, 3, 2])) * self.size**-0.5)
        mixed = weights.matmul(parts[2]).transpose([0, 2, 1, 3])
        return self.feed(x + self.out(mixed.reshape([0, 0, self.heads * self.size])))


class ServerRecogniser(nn.Layer):
    """After PP-OCRv5's server recogniser, with its 18,385 characters."""

    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(conv(3, 32, stride=2), conv(32, 32), conv(32, 48, 1))
        self.stages = server_stages([(2, 1), (1, 2), (2, 1), (2, 1)])
        self.narrow = nn.Sequential(nn.AvgPool2D((3, 2)), conv(2048, 120, 1))
        blocks = (TransformerBlock(120, 8, 240, nn.Silu) for _ in range(2))
        self.head = nn.Sequential(*blocks, nn.LayerNorm(120), nn.Linear(120, 18385), nn.Softmax())

    def forward(self, x):
        x = self.narrow(chained(self.stem(x), self.stages)[-1])
        return self.head(x.squeeze(2).transpose([0, 2, 1]))


class Unwarper(nn.Layer):
    """After UVDoc: dilated convolutions find a coarse grid, by which the page is sampled."""

    def __init__(self):
        super().__init__()
        stem = conv(3, 32, 5, 2), conv(32, 32, 5, 2), basic_block(32, 5, 3)
        middle = conv(32, 64, 5, 2), basic_block(64, 5, 3)
        self.body = nn.Sequential(*stem, *middle, conv(64, 128, 5, 2), basic_block(128, 5, 3))
        self.bridges = nn.LayerList(conv(128, 128, dilation=step) for step in (1, 2, 5, 8, 12, 18))
        self.grid = nn.Sequential(
            conv(6 * 128, 128, 1),
            nn.Conv2D(128, 32, 5, padding=2, padding_mode="reflect"),
            nn.BatchNorm2D(32),
            nn.PReLU(),
            nn.Conv2D(32, 2, 5, padding=2, padding_mode="reflect"),
            nn.Tanh(),
        )

    def forward(self, image):
        x = self.body(F.interpolate(image, [356, 244], mode="bilinear", align_corners=True))
        coarse = self.grid(paddle.concat([bridge(x) for bridge in self.bridges], axis=1))
        # A seeded grid would jump about the page, where a trained one bends it a little.
        steps = [paddle.linspace(-0.9, 0.9, count) for count in (23, 16)]
        coarse = 0.02 * coarse + paddle.stack(paddle.meshgrid(*steps)[::-1])
        grid = F.interpolate(coarse, paddle.shape(image)[2:], mode="bilinear", align_corners=True)
        return F.grid_sample(image, grid.transpose([0, 2, 3, 1]), align_corners=True)


class VisionTransformer(nn.Layer):
    """ViT-S/16."""

    def __init__(self):
        super().__init__()
        self.patches = nn.Conv2D(3, 384, 16, 16)
        self.first = self.create_parameter([1, 1, 384])
        self.places = self.create_parameter([1, 197, 384])
        blocks = (TransformerBlock(384, 6, 1536, nn.GELU) for _ in range(12))
        self.blocks = nn.Sequential(*blocks, nn.LayerNorm(384))
        self.classes = nn.Linear(384, 1000)

    def forward(self, x):
        first = self.first.expand([paddle.shape(x)[0], 1, 384])
        x = paddle.concat([first, self.patches(x).flatten(2).transpose([0, 2, 1])], axis=1)
        return F.softmax(self.classes(self.blocks(x + self.places)[:, 0]))
