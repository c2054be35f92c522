"""A TimesNet forecaster. A Fourier transform finds the periods, so shapes depend on the values."""

from pathlib import Path
from typing import Any

import numpy as np
import paddle
import paddle.nn.functional as F
from model_cases import Array, Case
from model_worker import degeneracy, reference
from paddle import nn

STEPS, HORIZON, SERIES, WIDTH, PERIODS = 96, 24, 3, 16, 3


class Inception(nn.Layer):  # type: ignore[misc]
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.branches = nn.LayerList(
            [nn.Conv2D(inputs, outputs, side, padding=side // 2) for side in (1, 3, 5)]
        )

    def forward(self, x: Any) -> Any:
        return paddle.stack([branch(x) for branch in self.branches], -1).mean(-1)


class TimesBlock(nn.Layer):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(Inception(WIDTH, 32), nn.GELU(), Inception(32, WIDTH))

    def along_period(self, x: Any, period: Any) -> Any:
        """Convolves the series as a picture that has one period in each row."""
        spare = paddle.full_like(period, STEPS) % period
        if spare != 0:
            filler = paddle.zeros([paddle.shape(x)[0], period - spare, WIDTH])
            x = paddle.concat([x, filler], 1)
        picture = x.reshape([paddle.shape(x)[0], -1, period, WIDTH]).transpose([0, 3, 1, 2])
        return self.layers(picture).transpose([0, 2, 3, 1]).flatten(1, 2)[:, :STEPS]

    def forward(self, x: Any) -> Any:
        amplitudes = paddle.fft.rfft(x, axis=1).abs().mean(-1)
        strengths = amplitudes.mean(0)
        strengths[0] = 0
        frequencies = paddle.topk(strengths, PERIODS)[1].cast("int32")
        periods = paddle.full_like(frequencies, STEPS) // frequencies
        views = paddle.stack([self.along_period(x, periods[k]) for k in range(PERIODS)], -1)
        shares = F.softmax(amplitudes.index_select(frequencies, 1) / 16)
        return x + (views * shares[:, None, None]).sum(-1), periods


class TimesNet(nn.Layer):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Conv1D(SERIES, WIDTH, 3, padding=1, padding_mode="circular")
        self.block, self.norm = TimesBlock(), nn.LayerNorm(WIDTH)
        self.ahead, self.project = nn.Linear(STEPS, HORIZON), nn.Linear(WIDTH, SERIES)

    def forward(self, past: Any) -> Any:
        x, periods = self.block(self.embed(past.transpose([0, 2, 1])).transpose([0, 2, 1]))
        future = self.ahead(self.norm(x).transpose([0, 2, 1])).transpose([0, 2, 1])
        return self.project(future), periods


def draw_series(batch: int, frequencies: list[int], seed: int) -> dict[str, Array]:
    rng = np.random.default_rng(seed)
    past = rng.normal(0, 0.2, (batch, STEPS, SERIES))
    turns = np.arange(STEPS)[:, None] / STEPS
    for frequency in frequencies:
        past += np.sin(2 * np.pi * (frequency * turns + rng.random((batch, 1, SERIES))))
    return {"past": past.astype(np.float32)}


def make(folder: Path) -> None:
    paddle.seed(0)
    network = TimesNet()
    network.eval()
    spec = paddle.static.InputSpec([-1, STEPS, SERIES], "float32", "past")
    paddle.jit.save(network, str(folder / "inference"), [spec])
    run = reference(folder)
    # Some of these periods divide the series, and some need padding.
    for index, (batch, frequencies) in enumerate(((1, [4, 7, 24]), (5, [1, 5, 13]))):
        inputs, rules = draw_series(batch, frequencies, index + 1), ["close", "exact"]
        case = Case(inputs, run(inputs, {}), rules, f"paddle-{paddle.__version__}", {})
        if fault := degeneracy(case, run(draw_series(batch, frequencies, 100), {})):
            raise ValueError(f"the outputs {fault}")
        case.write(folder / f"case{index}")
