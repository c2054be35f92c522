"""The front end of a speech model: log-mel features and MFCCs, and a denoised signal from istft."""

from pathlib import Path
from typing import Any

import numpy as np
import paddle
from model_cases import Array, Case
from model_worker import degeneracy, reference
from paddle import audio, nn, signal

RATE, HOP = 16_000, 160


class FrontEnd(nn.Layer):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.log_mel = audio.features.LogMelSpectrogram(RATE, 400, HOP, n_mels=80, top_db=80.0)
        self.mfcc = audio.features.MFCC(RATE, 13, 512, HOP, 400, "hamming", n_mels=40)

    def denoise(self, wave: Any) -> Any:
        spectra = signal.stft(wave, 512, 128, 400)
        gains = paddle.tanh(spectra.abs() / 4)
        gated = paddle.complex(spectra.real() * gains, spectra.imag() * gains)
        return signal.istft(gated, 512, 128, 400)

    def forward(self, wave: Any) -> Any:
        emphasised = wave[:, 1:] - 0.97 * wave[:, :-1]
        start = wave[:, :4096].reshape([-1, 4096])  # istft must know its number of frames
        return self.log_mel(emphasised), self.mfcc(emphasised), self.denoise(start)


def draw_sounds(batch: int, samples: int, seed: int) -> dict[str, Array]:
    """Gliding tones in noise."""
    rng = np.random.default_rng(seed)
    seconds = np.arange(samples) / RATE
    pitches, glides = rng.uniform(100, 3000, (2, 3, batch, 1))
    tones = np.sin(2 * np.pi * (pitches + glides * seconds) * seconds).mean(axis=0)
    return {"wave": (tones + rng.normal(0, 0.05, tones.shape)).astype(np.float32)}


def make(folder: Path) -> None:
    network = FrontEnd()
    network.eval()
    spec = paddle.static.InputSpec([-1, -1], "float32", "wave")
    paddle.jit.save(network, str(folder / "inference"), [spec])
    run = reference(folder)
    for index, size in enumerate(((1, RATE), (3, 5003))):
        inputs = draw_sounds(*size, index + 1)
        case = Case(inputs, run(inputs, {}), ["close"] * 3, f"paddle-{paddle.__version__}", {})
        if fault := degeneracy(case, run(draw_sounds(*size, 100), {})):
            raise ValueError(f"the outputs {fault}")
        case.write(folder / f"case{index}")
