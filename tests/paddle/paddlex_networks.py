"""Exports a network with seeded weights for each family that has no published program at hand.

    paddlex_networks.py FAMILY FOLDER [FAMILY FOLDER]...

It runs in PaddleX's environment, with Paddle 3 borrowed. Where PaddleX defines a model's layers,
those are used, most made narrow and shallow. Loops that it runs in Python become the `while` ops
that published exports have.
"""

import sys

import applications

applications.borrow_paddle()

import numpy as np  # noqa: E402
import paddle  # noqa: E402
import paddle.nn.functional as F  # noqa: E402
from model_cases import seeded_input  # noqa: E402
from model_weights import seed_layer  # noqa: E402
from paddle import nn  # noqa: E402
from paddlex.inference.models.formula_recognition.modeling import PPFormulaNet  # noqa: E402
from paddlex.inference.models.image_unwarping.modeling import UVDocNet  # noqa: E402
from paddlex.inference.models.object_detection import modeling as detection  # noqa: E402
from paddlex.inference.models.table_structure_recognition.modeling import SLANeXt  # noqa: E402
from paddlex.inference.models.text_detection.modeling import PPOCRV6MediumDet  # noqa: E402
from paddlex.inference.models.text_recognition.modeling import PPOCRV6SmallRec  # noqa: E402
from paddlex_families import FORMULA_TOKENS, TABLE_TOKENS  # noqa: E402

DETR = {
    "backbone_config": {
        "hidden_sizes": [16, 32, 48, 64],
        "stem_channels": [3, 8, 16],
        "stage_in_channels": [16, 16, 32, 48],
        "stage_mid_channels": [8, 16, 16, 32],
        "stage_out_channels": [16, 32, 48, 64],
        "stage_num_blocks": [1, 1, 2, 1],
        "stage_numb_of_layers": [2, 2, 2, 2],
    },
    "encoder_in_channels": [32, 48, 64],
    "encoder_hidden_dim": 64,
    "encoder_ffn_dim": 96,
    "d_model": 64,
    "decoder_in_channels": [64, 64, 64],
    "decoder_ffn_dim": 96,
    "decoder_layers": 2,
    "num_queries": 30,
    "num_labels": 20,
}
READING_ORDER = {
    "reading_order_config": {"num_hidden_layers": 1, "intermediate_size": 64},
    "num_labels": 25,
    "class_thresholds": [0.5] * 25,
    "class_order": [label % 20 for label in range(25)],
}
PROTOTYPES = {"num_labels": 25, "x4_feat_dim": 16}
VISION_TRANSFORMER = {
    "hidden_size": 48,
    "num_attention_heads": 4,
    "num_hidden_layers": 2,
    "global_attn_indexes": [1],
    "window_size": 3,
    "mlp_dim": 64,
    "image_size": 128,
    "output_channels": 32,
}
STEPS = 16  # of a decoder


def transpose(x, perm):
    """PaddleX's attention leaves the last axis out, which Paddle runs but not once exported."""
    return paddle.transpose(x, [*perm, *range(len(perm), x.ndim)])


paddle.pir.Value.transpose = transpose


def configured(network, **settings):
    return network(network.config_class(**settings))


class BodyAndHead(nn.Layer):
    def __init__(self, network, **settings):
        super().__init__()
        self.network = configured(network, **settings)

    def forward(self, x):
        return self.network.head(self.network.model(x))


class Detector(nn.Layer):
    def __init__(self, network, **settings):
        super().__init__()
        self.network = configured(network, **DETR | settings)

    def forward(self, im_shape, image, scale_factor):
        return self.network([im_shape, image, scale_factor])


class Table(nn.Layer):
    def __init__(self):
        super().__init__()
        self.classes = len(TABLE_TOKENS) + 2
        sizes = {"post_conv_in_channels": 32, "post_conv_out_channels": 32, "hidden_size": 32}
        self.network = configured(
            SLANeXt, vision_config=VISION_TRANSFORMER, out_channels=self.classes, **sizes
        )

    def forward(self, x):
        features, head = self.network.backbone(x), self.network.head
        batch = paddle.shape(x)[0]
        state, token = paddle.zeros([batch, 32]), paddle.zeros([batch], "int64")
        scores = paddle.zeros([batch, STEPS, self.classes])
        step = paddle.zeros([], "int64")
        while step < STEPS:
            state, _ = head.structure_attention_cell(
                state, features, F.one_hot(token, self.classes)
            )
            logits = head.structure_generator(state)
            scores = paddle.static.setitem(scores, (slice(None), step), logits)
            token = logits.argmax(axis=1)
            step += 1
        return F.softmax(scores)


class Formula(nn.Layer):
    """Decodes greedily, with a cache of keys and values that grows in the loop."""

    def __init__(self):
        super().__init__()
        convolutions = {f"post_conv_{part}_channels": 32 for part in ("in", "mid", "out")}
        text = {"d_model": 32, "decoder_layers": 1, "decoder_ffn_dim": 64}
        self.network = configured(
            PPFormulaNet,
            vision_config=VISION_TRANSFORMER | convolutions,
            text_config=text | {"vocab_size": len(FORMULA_TOKENS), "decoder_attention_heads": 4},
        )

    def forward(self, x):
        memory, cache = self.network._encode(x), {}
        start = paddle.zeros([paddle.shape(x)[0], 1], "int64")
        tokens = self.network._decode_step(start, memory, [cache], 0).argmax(axis=-1)
        keys, values = cache["self_k"], cache["self_v"]
        step = paddle.ones([], "int64")
        while step < STEPS and paddle.any(tokens[:, -1] != 2):
            grown = {"self_k": keys, "self_v": values}
            logits = self.network._decode_step(tokens[:, -1:], memory, [grown], step)
            tokens = paddle.concat([tokens, logits.argmax(axis=-1)], axis=1)
            keys, values = grown["self_k"], grown["self_v"]
            step += 1
        return tokens


class Unwarper(nn.Layer):
    def __init__(self):
        super().__init__()
        self.network = configured(UVDocNet)

    def forward(self, image):
        small = F.interpolate(image, [178, 122], mode="bilinear", align_corners=True)
        coarse = self.network.head(paddle.concat(self.network.backbone(small), axis=1))
        size = paddle.shape(image)[2:]
        grid = F.interpolate(coarse.tanh(), size, mode="bilinear", align_corners=True)
        return F.grid_sample(image, grid.transpose([0, 2, 3, 1]), align_corners=True)


def convolution(inputs, outputs, size=3, stride=1):
    layers = nn.Conv2D(inputs, outputs, size, stride, size // 2), nn.BatchNorm2D(outputs)
    return nn.Sequential(*layers, nn.ReLU())


def resized_like(x, other):
    return F.interpolate(x, paddle.shape(other)[2:], mode="bilinear")


class Segmenter(nn.Layer):
    """Pyramid pooling, then two scales fused by spatial attention, as in PP-LiteSeg."""

    def __init__(self):
        super().__init__()
        self.fine, self.coarse = convolution(3, 16, stride=2), convolution(16, 16, stride=2)
        self.pyramid = nn.LayerList(convolution(16, 16, 1) for _ in range(3))
        self.attention, self.classes = nn.Conv2D(2, 1, 3, padding=1), nn.Conv2D(16, 7, 1)

    def forward(self, x):
        fine = self.fine(x)
        coarse = self.coarse(fine)
        for level, layer in enumerate(self.pyramid):
            coarse = coarse + resized_like(layer(F.adaptive_avg_pool2d(coarse, 2**level)), coarse)
        coarse = resized_like(coarse, fine)
        summary = [fine.mean(axis=1, keepdim=True), coarse.max(axis=1, keepdim=True)]
        weight = F.sigmoid(self.attention(paddle.concat(summary, axis=1)))
        scores = self.classes(coarse * weight + fine * (1 - weight))
        return resized_like(scores, x).argmax(axis=1, dtype="int32")


class InstanceSegmenter(nn.Layer):
    """RT-DETR's boxes, each with a mask mixed from prototypes and brought to the picture's size."""

    def __init__(self):
        super().__init__()
        self.detector = Detector(detection.RTDETR)
        self.prototypes, self.mixture = convolution(3, 8, stride=4), nn.Linear(6, 8)

    def forward(self, im_shape, image, scale_factor):
        boxes, count = self.detector(im_shape, image, scale_factor)
        masks = paddle.einsum("qc,chw->qhw", self.mixture(boxes), self.prototypes(image)[0])
        size = paddle.floor(im_shape / scale_factor + 0.5)[0].astype("int32")
        masks = F.interpolate(masks.unsqueeze(0), size, mode="bilinear")[0]
        return boxes, count, (F.sigmoid(masks) > 0.5).astype("int32")


class Forecaster(nn.Layer):
    """A transformer over patches of each normalised channel, as in PatchTST."""

    def __init__(self):
        super().__init__()
        self.embed, self.head = nn.Linear(8, 16), nn.Linear(11 * 16, 12)
        self.encoder = nn.TransformerEncoderLayer(16, 2, 32, activation="gelu")

    def forward(self, past_target):
        mean = past_target.mean(axis=1, keepdim=True)
        spread = (past_target.var(axis=1, keepdim=True, unbiased=False) + 1e-5).sqrt()
        x = ((past_target - mean) / spread).transpose([0, 2, 1]).reshape([-1, 1, 1, 48])
        patches = F.unfold(x, [1, 8], strides=[1, 4]).transpose([0, 2, 1])
        future = self.head(self.encoder(self.embed(patches)).flatten(1)).reshape([-1, 2, 12])
        return future.transpose([0, 2, 1]) * spread + mean


class Reconstructor(nn.Layer):
    """A moving average and what is left, each through a linear layer, as in DLinear."""

    def __init__(self):
        super().__init__()
        self.trend, self.season = nn.Linear(48, 48), nn.Linear(48, 48)

    def forward(self, past_target):
        ends = past_target[:, :1].tile([1, 3, 1]), past_target[:, -1:].tile([1, 3, 1])
        padded = paddle.concat([ends[0], past_target, ends[1]], axis=1)
        trend = F.avg_pool1d(padded.transpose([0, 2, 1]), 7, 1)
        season = past_target.transpose([0, 2, 1]) - trend
        return (self.trend(trend) + self.season(season)).transpose([0, 2, 1])


class SeriesClassifier(nn.Layer):
    """Convolutions over a series folded by its period. TimesNet finds that by an FFT."""

    def __init__(self):
        super().__init__()
        self.embed = nn.Conv1D(2, 8, 3, padding=1, padding_mode="circular")
        self.block, self.head = nn.Conv2D(8, 8, 3, padding=1), nn.Linear(8 * 48, 5)

    def forward(self, features, pad_mask):
        x = self.embed(features.transpose([0, 2, 1]))
        x = x + self.block(x.reshape([0, 8, 4, 12])).reshape([0, 8, 48])
        return self.head((F.gelu(x) * pad_mask.unsqueeze(1)).flatten(1))


PICTURE = {"im_shape": [1, 2], "image": [1, 3, 160, 160], "scale_factor": [1, 2]}
NETWORKS = {
    "text_detection": (lambda: BodyAndHead(PPOCRV6MediumDet), {"x": [-1, 3, -1, -1]}),
    "text_recognition": (
        lambda: BodyAndHead(PPOCRV6SmallRec, head_out_channels=54),
        {"x": [-1, 3, 48, -1]},
    ),
    "layout": (lambda: Detector(detection.RTDETR), PICTURE),
    "layout_and_order_v2": (lambda: Detector(detection.PPDocLayoutV2, **READING_ORDER), PICTURE),
    "layout_and_order_v3": (lambda: Detector(detection.PPDocLayoutV3, **PROTOTYPES), PICTURE),
    "table_transformer": (Table, {"x": [-1, 3, 128, 128]}),
    "formula": (Formula, {"x": [-1, 1, 128, 128]}),
    "unwarping": (Unwarper, {"image": [-1, 3, -1, -1]}),
    "segmentation": (Segmenter, {"x": [-1, 3, -1, -1]}),
    "instance_segmentation": (InstanceSegmenter, PICTURE),
    "series_forecast": (Forecaster, {"past_target": [-1, 48, 2]}),
    "series_anomalies": (Reconstructor, {"past_target": [-1, 48, 2]}),
    "series_classification": (SeriesClassifier, {"features": [-1, 48, 2], "pad_mask": [-1, 48]}),
}


def sample(rng, name, declared):
    shape = [size if size > 0 else 96 if axis else 1 for axis, size in enumerate(declared)]
    if name == "im_shape":
        return np.full(shape, 160, np.float32)
    if len(shape) == 4 or name == "scale_factor":
        return seeded_input(rng, name, shape)
    return rng.normal(size=shape).astype(np.float32)


def export(family, folder):
    make, inputs = NETWORKS[family]
    paddle.seed(0)
    network, rng = make(), np.random.default_rng(0)
    network.eval()
    # Many matrices start as zeros, which would leave their ops unchecked.
    for weight in network.parameters():
        if weight.ndim > 1:
            weight.set_value(rng.normal(0, 0.3, weight.shape).astype(np.float32))
    seed_layer(network, *(sample(rng, *entry) for entry in inputs.items()))
    specs = [paddle.static.InputSpec(shape, "float32", name) for name, shape in inputs.items()]
    paddle.jit.save(network, f"{folder}/inference", specs)


if __name__ == "__main__":
    for family, folder in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
        export(family, folder)
