"""Makes the models that belong to the installed Paddle, with its outputs, in the cache.

check_models.py and the benchmark run this. Its arguments are patterns of model names.
"""

import contextlib
import importlib
import json
import multiprocessing
import shutil
import sys
from collections.abc import Callable
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import paddle
from environments import CORPUS, MODELS
from model_cases import Array, Case, program_file, seeded_input, weights_file
from model_weights import seed_layer, seed_program
from paddle import inference, nn

IS_PIR = paddle.__version__.startswith("3")
Shapes = dict[str, tuple[int, ...]]


def images(name: str, *sizes: tuple[int, int, int]) -> list[Shapes]:
    return [{name: (batch, 3, height, width)} for batch, height, width in sizes]


def batches(name: str, side: int) -> list[Shapes]:
    return images(name, (1, side, side), (2, side, side))


PAGES = images("x", (1, 96, 128), (2, 160, 224))
LINES = images("x", (1, 48, 96), (2, 48, 320))
TABLES = images("x", (1, 128, 160), (1, 488, 488))
# A program of the corpus: its two sets of input shapes, of which the first also sizes the weights,
# and the rule for each output.
PROGRAMS: dict[str, tuple[list[Shapes], list[str]]] = {
    "MobileNetV1_fluid": (batches("image", 224), ["probabilities"]),
    "MobileNetV3_small": (images("input", (6, 128, 128), (1, 224, 224)), ["probabilities"]),
    "PP-OCRv4_mobile_rec_pir": (LINES, ["probabilities"]),
    "PP-OCRv5_mobile_det_pir": (PAGES, ["close"]),
    "PP-OCRv5_mobile_rec_pir": (LINES, ["probabilities"]),
    "PULC_text_image_orientation": (batches("x", 224), ["probabilities"]),
    "ResNet50": (images("inputs", (1, 96, 128), (2, 224, 224)), ["probabilities"]),
    "ResNet50_int8_fluid": (batches("image", 224), ["logits"]),
    "SLANet": (TABLES, ["close", "probabilities"]),
    "SLANet_pir": (TABLES, ["close", "probabilities"]),
    "ch_PP-OCRv3_rec": (LINES, ["probabilities"]),
    "ch_PP-OCRv4_det": (PAGES, ["close"]),
    "ch_PP-OCRv4_rec": (LINES, ["probabilities"]),
    "picodet_s_320_pedestrian": (
        [{"image": (batch, 3, 320, 320), "scale_factor": (batch, 2)} for batch in (1, 2)],
        ["rows", "exact"],
    ),
    "ssd_mobilenet_v1_fluid": (batches("image", 300), ["rows"]),
}
ANY_SIZE = images("x", (1, 96, 96), (2, 128, 160))
# One of each architecture family in paddle.vision.models.
VISION: dict[str, list[Shapes]] = {
    "LeNet": [{"x": (batch, 1, 28, 28)} for batch in (1, 3)],
    "alexnet": batches("x", 224),
    "densenet121": ANY_SIZE,
    "googlenet": batches("x", 224),
    "inception_v3": ANY_SIZE,
    "mobilenet_v1": ANY_SIZE,
    "mobilenet_v2": ANY_SIZE,
    "mobilenet_v3_large": ANY_SIZE,
    "mobilenet_v3_small": ANY_SIZE,
    "resnet18": ANY_SIZE,
    "resnext50_32x4d": ANY_SIZE,
    "shufflenet_v2_swish": batches("x", 128),
    "shufflenet_v2_x0_5": batches("x", 128),
    "squeezenet1_1": ANY_SIZE,
    "vgg11": ANY_SIZE,
    "wide_resnet50_2": ANY_SIZE,
}
PUBLISHED = {
    "PP-OCRv5_mobile_det": (PAGES, ["close"]),
    "PP-OCRv5_mobile_rec": (LINES, ["probabilities"]),
}


class Encoder(nn.Layer):  # type: ignore[misc]
    """Six BERT-sized transformer layers over token and position embeddings."""

    def __init__(self) -> None:
        super().__init__()
        self.words, self.positions = nn.Embedding(1000, 768), nn.Embedding(512, 768)
        self.norm = nn.LayerNorm(768)
        self.layers = nn.TransformerEncoder(
            nn.TransformerEncoderLayer(768, 12, 3072, activation="gelu"), 6
        )

    def forward(self, tokens: Any) -> Any:
        places = paddle.arange(paddle.shape(tokens)[1], dtype="int64")
        return self.layers(self.norm(self.words(tokens) + self.positions(places)))


def reference(model: Path) -> Callable[[dict[str, Array], dict[str, list[int]]], list[Array]]:
    """Paddle running the model op by op, with no rewriting of its own."""
    weights = weights_file(model)
    config = inference.Config(*map(str, [program_file(model), weights] if weights else [model]))
    config.switch_ir_optim(False)
    config.disable_glog_info()
    config.disable_mkldnn()
    predictor = inference.create_predictor(config)

    def run(inputs: dict[str, Array], lod: dict[str, list[int]]) -> list[Array]:
        for name, array in inputs.items():
            predictor.get_input_handle(name).copy_from_cpu(array)
            if name in lod:
                predictor.get_input_handle(name).set_lod([lod[name]])
        predictor.run()
        names = predictor.get_output_names()
        return [predictor.get_output_handle(name).copy_to_cpu() for name in names]

    return run


def draw_inputs(shapes: Shapes, seed: int) -> dict[str, Array]:
    rng = np.random.default_rng(seed)
    return {name: seeded_input(rng, name, shape) for name, shape in shapes.items()}


def degeneracy(case: Case, for_another_input: list[Array]) -> str | None:
    """Why agreeing with these outputs would prove little."""
    for output, rule in zip(case.outputs, case.rules, strict=True):
        if not output.size or not np.isfinite(output).all():
            return "are empty or not finite"
        saturated = (np.abs(output) < 1e-7) | (np.abs(output - 1) < 1e-7)
        if rule in ("close", "probabilities") and saturated.mean() > 0.5:
            return "are mostly 0 or 1"
    return None if case.judge(for_another_input)[1] else "hardly depend on the input"


def write_cases(
    model: Path, shapes: list[Shapes], rules: list[str] | None = None, seeded: bool = True
) -> None:
    run = reference(model)
    for index, shape in enumerate(shapes):
        inputs = draw_inputs(shape, index + 1)
        outputs = run(inputs, {})
        rules = rules or ["close"] * len(outputs)
        case = Case(inputs, outputs, rules, f"paddle-{paddle.__version__}", {})
        if seeded and (fault := degeneracy(case, run(draw_inputs(shape, 100), {}))):
            sys.exit(f"{model.name}: the outputs {fault}")
        case.write(model / f"case{index}")


def make_program(name: str, model: Path) -> None:
    shapes, rules = PROGRAMS[name]
    program = Path(shutil.copy(program_file(CORPUS / "programs" / name), model))
    weights = program.with_suffix(".pdiparams") if program.suffix else model / "__params__"
    seed_program(program, draw_inputs(shapes[0], 0), weights)
    write_cases(model, shapes, rules)


def make_export(network: Callable[[], Any], shapes: list[Shapes], model: Path) -> None:
    paddle.seed(0)
    layer = network()
    layer.eval()
    [(name, sample)] = draw_inputs(shapes[0], 0).items()
    seed_layer(layer, sample)
    sizes = [a if a == b else -1 for a, b in zip(*(shape[name] for shape in shapes), strict=True)]
    spec = paddle.static.InputSpec(sizes, sample.dtype.name, name)
    paddle.jit.save(layer, str(model / "inference"), [spec])
    write_cases(model, shapes)


def make_published(name: str, model: Path) -> None:
    from huggingface_hub import snapshot_download

    try:
        snapshot_download(f"PaddlePaddle/{name}", local_dir=model, allow_patterns="inference.*")
    except OSError as error:
        (model / "unavailable.txt").write_text(str(error))
        return
    write_cases(model, *PUBLISHED[name], seeded=False)


def check_corpus_model(name: str, folder: Path) -> None:
    """Records whether Paddle agrees with the corpus's own reference outputs."""
    verdicts = {}
    for path in sorted((CORPUS / "models" / name).glob("case*")):
        case = Case.read(path)
        try:
            verdicts[path.name] = case.judge(reference(path.parent)(case.inputs, case.lod))
        except Exception as error:
            verdicts[path.name] = (np.nan, "cannot run it: " + " ".join(str(error).split())[-300:])
    (folder / "verdicts.json").write_text(json.dumps(verdicts))


def recipes() -> dict[str, Callable[[Path], None]]:
    """Each folder of the cache that this version of Paddle makes, and how."""
    suffix = "_pir" * IS_PIR
    made: dict[str, Callable[[Path], None]] = {}
    for name in PROGRAMS:
        if (CORPUS / "programs" / name).is_dir() and name.endswith("_pir") == IS_PIR:
            made[name] = partial(make_program, name)
    tokens: list[Shapes] = [{"tokens": (1, 128)}, {"tokens": (2, 19)}]
    made["transformer_encoder" + suffix] = partial(make_export, Encoder, tokens)
    for name, shapes in VISION.items():
        network = getattr(paddle.vision.models, name)
        made[f"vision_{name}{suffix}"] = partial(make_export, network, shapes)
    # Each file of networks/ has `make(folder)`, and `PADDLES` if only some versions can run it.
    for path in sorted(Path(__file__).with_name("networks").glob("*.py")):
        module = importlib.import_module(f"networks.{path.stem}")
        if (3 if IS_PIR else 2) in getattr(module, "PADDLES", (2, 3)):
            made[f"written_{path.stem}{suffix}"] = module.make
    if IS_PIR:
        made |= {f"published_{name}": partial(make_published, name) for name in PUBLISHED}
    else:
        for model in sorted(CORPUS.glob("models/*")):
            if program_file(model).suffix != ".nb":
                made[f".corpus/{model.name}"] = partial(check_corpus_model, model.name)
    return made


def main() -> int:
    failed = 0
    for name, make in recipes().items():
        folder = MODELS / name
        if folder.exists() or not any(fnmatch(folder.name, p) for p in sys.argv[1:] or "*"):
            continue
        print(f"making {name} with Paddle {paddle.__version__}", flush=True)
        unfinished = MODELS / ".unfinished" / folder.name
        with contextlib.suppress(FileNotFoundError):
            shutil.rmtree(unfinished)
        unfinished.mkdir(parents=True)
        # A process each, since Paddle has global modes and name counters, and may crash.
        process = multiprocessing.get_context("fork").Process(target=make, args=(unfinished,))
        process.start()
        process.join()
        if process.exitcode == 0:
            folder.parent.mkdir(exist_ok=True)
            unfinished.rename(folder)
        failed += process.exitcode != 0
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
