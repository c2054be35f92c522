"""A decoder whose loop samples each token from the likeliest few, and feeds it back."""

from pathlib import Path
from typing import Any

import numpy as np
import paddle
import paddle.nn.functional as F
from model_cases import Array
from paddle import nn
from paddle.static import InputSpec
from replay import export, write_replayed_cases

WORDS, WIDTH, TOP_K, TEMPERATURE = 200, 48, 12, 0.1


class Step(nn.Layer):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Embedding(WORDS, WIDTH, weight_attr=nn.initializer.Normal())
        self.cell, self.project = nn.GRUCell(WIDTH, WIDTH), nn.Linear(WIDTH, WORDS)

    def forward(self, token: Any, state: Any) -> Any:
        state = self.cell(self.embed(token), state)[1]
        return self.project(state) / TEMPERATURE, state


class Sampler(nn.Layer):  # type: ignore[misc]
    def __init__(self, step: Step) -> None:
        super().__init__()
        self.step = step

    def forward(self, first: Any, state: Any, length: Any) -> Any:
        token, history, tokens = first, [], []
        count = paddle.zeros([1], "int64")
        while count < length:
            logits, state = self.step(token, state)
            best, words = paddle.topk(logits, TOP_K)
            token = paddle.index_sample(words, paddle.multinomial(F.softmax(best))).squeeze(1)
            history.append(logits)
            tokens.append(token)
            count = count + 1
        return paddle.stack(history), paddle.stack(tokens)


class Follower(nn.Layer):  # type: ignore[misc]
    def __init__(self, step: Step) -> None:
        super().__init__()
        self.step = step

    def forward(self, first: Any, state: Any, length: Any, draws: Any) -> Any:
        token, history = first, []
        count = paddle.zeros([1], "int64")
        while count < length:
            logits, state = self.step(token, state)
            token = paddle.gather(draws, count).squeeze(0)
            history.append(logits)
            count = count + 1
        return paddle.stack(history)


def tokens_as_uniform(outputs: list[Array]) -> Array:
    """A random point in each token's stretch of its step's chances, the likeliest first."""
    logits, tokens = outputs
    ordered = np.sort(logits, -1)
    chances = np.exp(logits - ordered[..., -1:]) * (logits >= ordered[..., -TOP_K, None])
    chances /= chances.sum(-1, keepdims=True)
    own = np.take_along_axis(chances, tokens[..., None], -1)
    if not own.all():
        raise ValueError("a token that had no chance was drawn")
    before = (chances * (chances > own)).sum(-1)
    return np.asarray(before + np.random.default_rng(0).random(tokens.shape) * own[..., 0])


def make(folder: Path) -> None:
    paddle.seed(0)
    step = Step()
    specs = [
        InputSpec([-1], "int64", "first"),
        InputSpec([-1, WIDTH], "float32", "state"),
        InputSpec([1], "int64", "length"),
    ]
    export(Sampler(step), folder, specs)
    export(Follower(step), folder / "twin", [*specs, InputSpec([-1, -1], "int64", "draws")])
    rng = np.random.default_rng(0)
    inputs = [
        {
            "first": rng.integers(0, WORDS, batch),
            "state": rng.normal(size=(batch, WIDTH)).astype(np.float32),
            "length": np.array([length]),
        }
        for batch, length in ((1, 60), (32, 40))
    ]
    write_replayed_cases(folder, folder / "twin", inputs, ["close", "exact"], tokens_as_uniform)
