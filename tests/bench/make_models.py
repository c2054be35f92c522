"""Makes the benchmark's own models that belong to the installed Paddle, in the cache.

    make_models.py MODEL...

The networks get seeded weights, and Paddle's own tools quantise them.
"""

import multiprocessing
import shutil
import sys
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "paddle"))

import numpy as np  # noqa: E402
import paddle  # noqa: E402
import picture_networks as pictures  # noqa: E402
import sequence_networks as sequences  # noqa: E402
from model_weights import seed_layer  # noqa: E402
from networks.parallel_wavegan import Shaper  # noqa: E402
from workloads import WORKLOADS, folder_of, seeded_inputs  # noqa: E402

IS_PIR = paddle.__version__.startswith("3")
FILES = {"model_filename": "inference.pdmodel", "params_filename": "inference.pdiparams"}
# Each network, with the axes that its export leaves open, as its family's exports do.
NETWORKS = {
    "mobilenet_v1": (paddle.vision.models.mobilenet_v1, [0]),
    "segmenter": (pictures.Segmenter, [0]),
    "keypoints": (pictures.Keypoints, [0]),
    "yolo": (pictures.Yolo, [0]),
    "detr": (pictures.Detr, []),
    "server_ocr_det": (pictures.ServerDetector, [0, 2, 3]),
    "server_ocr_rec": (pictures.ServerRecogniser, [0, 3]),
    "unwarper": (pictures.Unwarper, [0, 2, 3]),
    "vision_transformer_pir": (pictures.VisionTransformer, [0]),
    "parallel_wavegan": (Shaper, [0, 2]),
    "hifigan": (sequences.HifiGan, [0, 2]),
    "long_encoder": (sequences.LongEncoder, [0, 1]),
    "decoder_step": (sequences.DecoderStep, [0, 2]),
}


def export(workload, folder):
    make, open_axes = NETWORKS[workload.model]
    paddle.seed(0)
    network, sample = make(), seeded_inputs(workload.shapes, 1)
    network.eval()
    arrays = list(sample.values())
    specs = [
        paddle.static.InputSpec(
            [-1 if axis in open_axes else size for axis, size in enumerate(array.shape)],
            array.dtype.name,
            name,
        )
        for name, array in sample.items()
    ]
    if make is sequences.DecoderStep:  # which takes its caches as one list
        arrays, specs = [arrays[0], np.stack(arrays[1:])], [specs[0], specs[1:]]
    seed_layer(network, *arrays)
    static = paddle.jit.to_static(network, input_spec=specs, full_graph=True)
    paddle.jit.save(static, str(folder / "inference"))


class Samples(list, paddle.io.Dataset):
    pass


def quantise(workload, folder, **options):
    """Post-training quantisation, with a scale for each channel of the weights."""
    from paddle.static.quantization import PostTrainingQuantization

    paddle.enable_static()
    [name] = workload.shapes
    samples = Samples(seeded_inputs(workload.shapes, seed)[name] for seed in (1, 2))
    feeds, place = [paddle.static.data(name, workload.shape, samples[0].dtype)], paddle.CPUPlace()
    loader = paddle.io.DataLoader(
        samples, feeds, place, False, batch_size=None, use_buffer_reader=False
    )
    executor, source = paddle.static.Executor(place), str(folder_of(workload.float_model))
    quantiser = PostTrainingQuantization(
        executor, source, data_loader=loader, algo="abs_max", **FILES, **options
    )
    quantiser.quantize()
    quantiser.save_quantized_model(str(folder), **FILES)


def quantise_weights(workload, folder, kept):
    """Paddle cannot run the model with integer weights, so it also writes them as floats."""
    from paddle.static.quantization import WeightQuantization

    paddle.enable_static()
    quantiser = WeightQuantization(str(folder_of(workload.float_model)), **FILES)
    quantiser.quantize_weight_to_int(
        str(folder / "both"),
        *FILES.values(),
        ["conv2d", "depthwise_conv2d"],
        generate_test_model=True,
    )
    for name in FILES.values():
        shutil.move(folder / "both" / kept / name, folder)
    shutil.rmtree(folder / "both")


def recipes():
    by_model = {workload.model: workload for workload in WORKLOADS}
    made = {name: partial(export, by_model[name]) for name in NETWORKS}
    made["mobilenet_v1_pairs"] = partial(quantise, by_model["mobilenet_v1_pairs"])
    for name in ("ResNet50_linear", "transformer_encoder_linear"):
        made[name] = partial(quantise, by_model[name], onnx_format=True)
    weights = by_model["mobilenet_v1_weights"]
    made[weights.model] = partial(quantise_weights, weights, kept="quantized_model")
    made[weights.peers_model] = partial(quantise_weights, weights, kept="test_model")
    return {name: make for name, make in made.items() if name.endswith("_pir") == IS_PIR}


def main():
    failed = False
    for name, make in recipes().items():
        folder = folder_of(name)
        if name not in sys.argv[1:] or folder.exists():
            continue
        print(f"making {name} with Paddle {paddle.__version__}", flush=True)
        unfinished = folder.with_name(f".{name}")
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir(parents=True)
        # A process each, since Paddle has global modes and name counters.
        process = multiprocessing.get_context("fork").Process(target=make, args=(unfinished,))
        process.start()
        process.join()
        if process.exitcode == 0:
            unfinished.rename(folder)
        failed |= process.exitcode != 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
