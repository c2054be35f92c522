#!/usr/bin/env python3
"""Time Scull and PyTorch on one GPU, from the host's input to the host's output."""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scull
import torch
from device_timing import median_ms
from torch import nn
from torch_program import Call, TorchProgram

WORKLOADS = [
    ("ch_PP-OCRv4_det", (1, 3, 640, 640)),
    ("ch_PP-OCRv4_rec", (1, 3, 48, 320)),
    ("ch_PP-OCRv4_rec", (8, 3, 48, 320)),
    ("ResNet50", (1, 3, 224, 224)),
    ("ResNet50", (32, 3, 224, 224)),
    ("transformer_encoder", (1, 128)),
    ("transformer_encoder", (32, 128)),
]
# Of the mean difference from PyTorch's float32 answer, as a share of the mean value.
TOLERANCES = {"float32": 1e-3, "float16": 1e-1}
WARM_UP_RUNS = 8


def own_encoder(dtype: Any) -> Call:
    """PyTorch's own layers have fused kernels, which the same model op by op would not use."""
    words, places, norm = nn.Embedding(1000, 768), nn.Embedding(512, 768), nn.LayerNorm(768)
    layer = nn.TransformerEncoderLayer(768, 12, 3072, activation="gelu", batch_first=True)
    layers = nn.TransformerEncoder(layer, 6)
    nn.ModuleList([words, places, norm, layers]).to("cuda", dtype).eval()
    return lambda x: layers(norm(words(x) + places.weight[: x.shape[1]]))


def in_half(tensor: Any) -> Any:
    layout = torch.channels_last if tensor.dim() == 4 else torch.preserve_format
    return tensor.to(torch.half, memory_format=layout) if tensor.is_floating_point() else tensor


def eagerly(model: Call, x: Any) -> Callable[[], Any]:
    return lambda: model(x.cuda()).cpu()


def as_graph(model: Call, x: Any) -> Callable[[], Any]:
    staged, graph = x.cuda(), torch.cuda.CUDAGraph()
    model(in_half(staged))  # cuDNN times its algorithms in the first call
    with torch.cuda.graph(graph):
        result = model(in_half(staged)).float()

    def replay(_alive: Call = model) -> Any:
        staged.copy_(x)
        graph.replay()
        return result.cpu()

    return replay


def engines_for(
    folder: Path, shape: tuple[int, ...], precision: str
) -> dict[str, Callable[[], Any]]:
    path = folder / "inference.pdmodel"
    program = TorchProgram(path)
    torch.manual_seed(0)
    x = torch.randint(1000, shape) if len(shape) == 2 else torch.randn(shape)
    weights = program.seeded_weights(x.cuda())
    want = eagerly(program.bind(weights), x)().numpy()
    with tempfile.TemporaryDirectory() as scratch:
        params = f"{scratch}/weights.safetensors"
        arrays = {name: weight.cpu().numpy() for name, weight in weights.items()}
        scull.save_weights(params, arrays)
        predictor = scull.Predictor(path, params=params, device="cuda", precision=precision)
    feeds = {program.input: x.numpy()}

    is_half = precision == "float16"
    wrap = as_graph if is_half else eagerly
    held = {name: in_half(weight) for name, weight in weights.items()} if is_half else weights
    engines = {"Scull": lambda: predictor.run(feeds)[0], "PyTorch": wrap(program.bind(held), x)}
    for name, engine in engines.items():
        got = np.asarray([engine() for _ in range(WARM_UP_RUNS)][-1])
        error = np.abs(got - want).mean() / np.abs(want).mean()
        if not error < TOLERANCES[precision]:
            raise SystemExit(f"{name} is off by {error:.1e} on {folder.name} in {precision}")
    if len(shape) == 2:
        engines["PyTorch's layers"] = wrap(own_encoder(getattr(torch, precision)), x)
    return engines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="has a folder for each model, without weights")
    programs = parser.parse_args().programs
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}\n")
    print(
        "| Model | Input | Precision | Scull, ms | PyTorch, ms | Ratio |\n|---|---|---|---|---|---|"
    )
    for precision in TOLERANCES:
        for model, shape in WORKLOADS:
            if not (programs / model).exists():
                print(f"| {model} | its program was not packed |")
                continue
            with torch.inference_mode():
                times = median_ms(engines_for(programs / model, shape, precision), seconds=0.6)
            ours, peer = times.pop("Scull"), min(times.values())
            cells = model, "x".join(map(str, shape)), precision, f"{ours:.2f}", f"{peer:.2f}"
            print("|", " | ".join(cells), f"| {ours / peer:.2f} |", flush=True)


if __name__ == "__main__":
    main()
