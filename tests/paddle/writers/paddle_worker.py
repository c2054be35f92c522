"""Has the installed Paddle write models, and records its outputs: `FOLDER PATTERN...`."""

import multiprocessing
import os
import resource
import shutil
import sys
import traceback
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

import numpy as np
import paddle
from layers import LAYERS
from model_cases import Case
from model_worker import IS_PIR, reference
from networks import NETWORKS, QUANTIZABLE
from optimizers import OPTIMIZED
from quantizers import DYNAMIC, STATIC, export

# An option that only changes the numbers in a file is tried on one network.
ON_ONE_NETWORK = ("_KL", "_hist", "_avg", "_mse", "_emd", "_ptf", "_corrected", "_4_bits")


def record(x, outputs, folder):
    assert all(np.isfinite(output).all() and output.any() for output in outputs), "degenerate"
    case = Case({"x": x}, outputs, ["close"] * len(outputs), f"paddle-{paddle.__version__}", {})
    case.write(folder / "case0")


def make(write, build, shape, folder):
    paddle.seed(0)
    paddle.set_flags({"FLAGS_call_stack_level": 0})
    rng = np.random.default_rng(0)
    x = rng.standard_normal(shape).astype("float32")
    # Nothing is then clipped, which Paddle-Lite's converter would leave out for some ops.
    samples = [x, x]
    network = build()
    for name, value in network.named_parameters():
        if name.endswith("bias"):  # zeros would hide a bias that is left out
            value.set_value(rng.uniform(-0.3, 0.3, value.shape).astype("float32"))
    equivalent = write(network, samples, folder)
    is_pir = (folder / "inference.json").exists()
    if is_pir:  # this stands if Paddle then fails on its own files
        paddle.jit.enable_to_static(False)
        outputs = paddle.utils.flatten(network(paddle.to_tensor(x)))
        record(x, [output.numpy() for output in outputs], folder)
    if not is_pir or write is export:  # Paddle 3's predictor leaves out the rounding of PIR's ops
        record(x, reference(equivalent or folder)({"x": x}, {}), folder)
    shutil.rmtree(folder / "float", ignore_errors=True)


def make_static(folder):
    """A program built op by op, with a variable that is stored though it is no parameter."""
    paddle.enable_static()
    x = paddle.static.data("x", [2, 4])
    if IS_PIR:
        start = paddle.nn.initializer.Constant(1.5)
        gain = paddle.pir.core.create_persistable_value("float32", [3], "gain", initializer=start)
    else:
        gain = paddle.static.create_global_var([3], 1.5, "float32", persistable=True)
    y = paddle.static.nn.fc(x, 3) * gain
    executor = paddle.static.Executor(paddle.CPUPlace())
    executor.run(paddle.static.default_startup_program())
    sample = np.random.default_rng(0).standard_normal(x.shape).astype("float32")
    outputs = executor.run(feed={"x": sample}, fetch_list=[y])
    paddle.static.save_inference_model(str(folder / "inference"), [x], [y], executor)
    record(sample, outputs, folder)


def make_training(optimizer, folder):
    """What people mistake for an export."""
    paddle.enable_static()
    loss = paddle.static.nn.fc(paddle.static.data("x", [2, 4]), 1, bias_attr=False).mean()
    if optimizer:
        optimizer().minimize(loss)
    paddle.static.Executor().run(paddle.static.default_startup_program())
    paddle.static.save(paddle.static.default_main_program(), str(folder / "inference"))


def logged(make, folder):
    with open(folder / "log.txt", "w") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))  # Paddle spins on some of its own files
    traceback.extract_stack = list  # or each op would record the paths of these scripts
    make(folder)


def recipes():
    made = {f"layer.{name}": partial(make, export, *layer) for name, layer in LAYERS.items()}
    made["layer.global_variable"] = make_static
    made["training.adam"] = partial(make_training, paddle.optimizer.Adam)
    made["training.forward"] = partial(make_training, None)
    made |= {f"float.{name}": partial(make, export, *net) for name, net in NETWORKS.items()}
    for method, optimize in OPTIMIZED.items():
        made |= {
            f"{method}.{name}": partial(make, optimize, *net) for name, net in NETWORKS.items()
        }
    for method, quantize in (DYNAMIC if IS_PIR else DYNAMIC | STATIC).items():
        for name, network in QUANTIZABLE.items():
            if name == "convolutions" or not method.endswith(ON_ONE_NETWORK):
                made[f"{method}.{name}"] = partial(make, quantize, *network)
    return {name + ".pir" * IS_PIR: make for name, make in made.items()}


def main(root, *patterns):
    for name, make in recipes().items():
        folder = Path(root, name)
        if folder.exists() or not any(fnmatch(name, pattern) for pattern in patterns):
            continue
        folder.mkdir(parents=True)
        # A process each, since Paddle has global modes and name counters, and may crash.
        process = multiprocessing.get_context("fork").Process(target=logged, args=(make, folder))
        process.start()
        process.join()


if __name__ == "__main__":
    main(*sys.argv[1:])
