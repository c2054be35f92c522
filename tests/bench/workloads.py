"""What the benchmark times: each model with its inputs, and the rules by which it must agree."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from environments import CORPUS, MODELS
from model_cases import Array, Case, seeded_input

Shapes = dict[str, tuple[int, ...]]
DECODER_LAYERS = 6
CACHE_SHAPE = (1, 4, 512, 64)
# The forms in which Paddle's tools write a model whose activations are quantised.
PAIRS, ROUNDED, LINEAR = "fake_quantize pairs", "fake_quantize_dequantize", "quantize_linear"
LITE = "Lite's .nb"


def folder_of(model: str) -> Path:
    """A model is published with its weights, or made by the model checks, or made for this."""
    published, own = CORPUS / "models" / model, MODELS / ".bench" / "models" / model
    return next((path for path in (published, MODELS / model) if path.exists()), own)


@dataclass
class Workload:
    model: str
    shapes: Shapes
    rules: tuple[str, ...] = ("probabilities",)
    # For a quantised model, how it is written, and the float model that it is compared with.
    form: str | None = None
    float_model: str | None = None
    # The model that Paddle and the other peers read, where they cannot read this one.
    peers_model: str | None = None
    # The step by which the first input's last axis varies in the test of changing shapes.
    width_step: int | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return next(iter(self.shapes.values()))

    @property
    def name(self) -> str:
        return f"{self.model}-{'x'.join(map(str, self.shape))}"

    @property
    def has_integer_sums(self) -> bool:
        """Whether its activations are quantised too, so that an engine can run it in int8."""
        return self.form in (PAIRS, ROUNDED, LINEAR, LITE)

    @property
    def folder(self) -> Path:
        return folder_of(self.model)

    @property
    def peers_folder(self) -> Path:
        return folder_of(self.peers_model or self.model)

    @property
    def cache(self) -> Path:
        return MODELS / ".bench" / self.name

    def draw_inputs(self) -> dict[str, Array]:
        if not self.folder.is_relative_to(CORPUS):
            return seeded_inputs(self.shapes)
        # Trained weights find nothing in noise, so a real picture is repeated to the size.
        [(name, picture)] = Case.read(self.folder / "case0").inputs.items()
        repeats = (
            np.arange(size) % had for size, had in zip(self.shape, picture.shape, strict=True)
        )
        return {name: picture[np.ix_(*repeats)]}


def seeded_inputs(shapes: Shapes, seed: int = 0) -> dict[str, Array]:
    rng = np.random.default_rng(seed)
    return {
        name: rng.normal(size=shape).astype(np.float32)
        if len(shape) == 3
        else seeded_input(rng, name, shape)
        for name, shape in shapes.items()
    }


def picture(height: int, width: int, name: str = "x", batch: int = 1) -> Shapes:
    return {name: (batch, 3, height, width)}


CLOSE = ("close",)
PAGE, WORD, LINE = picture(640, 640), picture(48, 192), picture(48, 320)
SQUARE, YOLO = picture(224, 224), picture(416, 416, "image")
RESNET = picture(224, 224, "inputs")
SENTENCE: Shapes = {"tokens": (1, 128)}
STEP: Shapes = {"tokens": (1, 1)} | {
    f"{kind}_{layer}": CACHE_SHAPE for layer in range(DECODER_LAYERS) for kind in ("keys", "values")
}
CLASSIFIER = "ch_ppocr_mobile_v2.0_cls_dyn"
DECODER = "decoder_step"

FLOAT = [
    Workload("ch_PP-OCRv3_det", PAGE, CLOSE, width_step=32),
    Workload("PP-OCRv5_mobile_det_pir", PAGE, CLOSE, width_step=32),
    Workload(CLASSIFIER, WORD, width_step=32),
    Workload("en_number_mobile_v2.0_rec", picture(32, 320), width_step=32),
    Workload("ch_PP-OCRv4_rec", LINE, width_step=32),
    Workload("ch_PP-OCRv4_rec", picture(48, 320, batch=8)),
    Workload("MobileNetV3_small", picture(224, 224, "input")),
    Workload("ResNet50", RESNET),
    Workload(
        "picodet_s_320_pedestrian",
        picture(320, 320, "image") | {"scale_factor": (1, 2)},
        ("rows", "exact"),
    ),
    Workload("transformer_encoder", SENTENCE, CLOSE),
    Workload("mobilenet_v1", SQUARE, CLOSE),
    Workload("segmenter", picture(384, 512), ("classes",)),
    Workload("keypoints", picture(256, 192), CLOSE),
    Workload("yolo", YOLO, CLOSE * 2),
    Workload("detr", picture(320, 320, "image"), ("rows",)),
    Workload("server_ocr_det", picture(192, 256), CLOSE),
    Workload("server_ocr_rec", LINE),
    Workload("unwarper", picture(712, 488, "image"), CLOSE),
    Workload("vision_transformer_pir", SQUARE),
    Workload("parallel_wavegan", {"mel": (1, 80, 100), "draws": (1, 1, 6000)}, CLOSE),
    Workload("hifigan", {"mel": (1, 80, 64)}, CLOSE, width_step=8),
    Workload("long_encoder", {"tokens": (1, 1024)}, CLOSE),
    Workload(DECODER, STEP, CLOSE * len(STEP)),
]

NOISE = ("noise",)
SLIM = "ch_ppocr_mobile_v2.0_cls_slim"
QUANTISED = [
    Workload("ch_PP-OCRv3_det_slim", PAGE, ("mask",), ROUNDED, "ch_PP-OCRv3_det"),
    Workload(SLIM, WORD, ("labels",), ROUNDED, CLASSIFIER),
    Workload("nb_ocr_cls_slim", WORD, ("labels",), LITE, CLASSIFIER, peers_model=SLIM),
    Workload("ResNet50_int8_fluid", picture(224, 224, "image"), ("logits",), PAIRS, "ResNet50"),
    Workload("mobilenet_v1_pairs", SQUARE, NOISE, PAIRS, "mobilenet_v1"),
    Workload("ResNet50_linear", RESNET, ("logits",), LINEAR, "ResNet50"),
    Workload("transformer_encoder_linear", SENTENCE, NOISE, LINEAR, "transformer_encoder"),
    Workload(
        "mobilenet_v1_weights",
        SQUARE,
        CLOSE,
        "weights only",
        "mobilenet_v1",
        peers_model="mobilenet_v1_rounded",
    ),
]
# Scull writes this one itself, and it is judged by the float model's outputs.
CONVERTED = Workload(
    f"{DECODER}_int8", STEP, NOISE * len(STEP), "scull convert --int8", DECODER, peers_model=DECODER
)
WORKLOADS = [*FLOAT, *QUANTISED, CONVERTED]


def float_version(workload: Workload) -> Workload:
    return next(other for other in FLOAT if other.model == workload.float_model)
