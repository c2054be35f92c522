"""The generator of Parallel WaveGAN, a vocoder that shapes its own noise by a mel spectrogram."""

import copy
import math
from pathlib import Path
from typing import Any

import numpy as np
import paddle
import paddle.nn.functional as F
from model_cases import Array
from paddle import nn
from paddle.static import InputSpec
from replay import export, write_replayed_cases

MELS, CHANNELS, LAYERS, STACKS, CONTEXT = 80, 32, 12, 2, 2
SCALES = (4, 5, 3)  # from frames to samples
HOP = math.prod(SCALES)


class Upsampler(nn.Layer):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.context = nn.Conv1D(MELS, MELS, 2 * CONTEXT + 1, bias_attr=False)
        self.stages = nn.Sequential()
        for scale in SCALES:
            smooth = nn.Conv2D(1, 1, (1, 2 * scale + 1), padding=(0, scale), bias_attr=False)
            stage = nn.Sequential(nn.Upsample(scale_factor=[1, scale]), smooth)
            self.stages.add_sublayer(f"times_{scale}", stage)

    def forward(self, mel: Any) -> Any:
        padded = F.pad(mel, [CONTEXT, CONTEXT], "replicate", data_format="NCL")
        return self.stages(self.context(padded).unsqueeze(1)).squeeze(1)


class GatedBlock(nn.Layer):  # type: ignore[misc]
    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.dilated = nn.Conv1D(CHANNELS, 2 * CHANNELS, 3, padding=dilation, dilation=dilation)
        self.condition = nn.Conv1D(MELS, 2 * CHANNELS, 1, bias_attr=False)
        self.skip, self.out = nn.Conv1D(CHANNELS, CHANNELS, 1), nn.Conv1D(CHANNELS, CHANNELS, 1)

    def forward(self, x: Any, condition: Any) -> Any:
        signal, gate = paddle.chunk(self.dilated(x) + self.condition(condition), 2, axis=1)
        gated = paddle.tanh(signal) * F.sigmoid(gate)
        return (x + self.out(gated)) * math.sqrt(0.5), self.skip(gated)


class Shaper(nn.Layer):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.upsample, self.first = Upsampler(), nn.Conv1D(1, CHANNELS, 1)
        self.blocks = nn.LayerList(GatedBlock(2 ** (i % (LAYERS // STACKS))) for i in range(LAYERS))
        self.last = nn.Sequential(
            nn.ReLU(), nn.Conv1D(CHANNELS, CHANNELS, 1), nn.ReLU(), nn.Conv1D(CHANNELS, 1, 1)
        )

    def forward(self, mel: Any, draws: Any) -> Any:
        x, condition, skips = self.first(draws), self.upsample(mel), 0
        for block in self.blocks:
            x, skip = block(x, condition)
            skips = skips + skip
        return self.last(skips * math.sqrt(1 / LAYERS))


class Generator(nn.Layer):  # type: ignore[misc]
    def __init__(self, shaper: Shaper) -> None:
        super().__init__()
        self.shaper = shaper

    def forward(self, mel: Any) -> Any:
        sizes = paddle.shape(mel)
        noise = paddle.randn([sizes[0], 1, sizes[2] * HOP])
        return self.shaper(mel, noise), noise


def noise_as_uniform(outputs: list[Array]) -> Array:
    return np.array([math.erfc(-x / math.sqrt(2)) / 2 for x in outputs[-1].ravel()])


def make(folder: Path) -> None:
    paddle.seed(0)
    shaper, mel = Shaper(), InputSpec([-1, MELS, -1], "float32", "mel")
    twin = copy.deepcopy(shaper)  # Paddle 2 cannot export a layer that an export has converted
    export(Generator(shaper), folder, [mel])
    export(twin, folder / "twin", [mel, InputSpec([-1, 1, -1], "float32", "draws")])
    rng = np.random.default_rng(0)
    shapes = (1, MELS, 100), (2, MELS, 13)
    inputs = [{"mel": rng.normal(size=shape).astype(np.float32)} for shape in shapes]
    write_replayed_cases(folder, folder / "twin", inputs, ["close"] * 2, noise_as_uniform)
