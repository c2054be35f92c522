"""A graph network in the manner of PGL: convolution, attention, GraphSAGE and a readout."""

from pathlib import Path
from typing import Any

import numpy as np
import paddle
import paddle.nn.functional as F
from model_cases import Array, Case
from model_worker import degeneracy, reference
from paddle import geometric, nn

FEATURES, HEADS, WIDTH, CLASSES = 12, 4, 32, 5


class GraphNetwork(nn.Layer):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.convolve, self.project = nn.Linear(FEATURES, WIDTH), nn.Linear(WIDTH, WIDTH)
        self.sender, self.receiver = nn.Linear(WIDTH, HEADS), nn.Linear(WIDTH, HEADS)
        self.combine = nn.Linear(3 * WIDTH, WIDTH)
        self.of_node, self.of_graph = nn.Linear(WIDTH, CLASSES), nn.Linear(2 * WIDTH, CLASSES)

    def convolution(self, x: Any, sources: Any, targets: Any) -> Any:
        degrees = geometric.send_u_recv(paddle.ones_like(x[:, :1]), sources, targets)
        norm = paddle.rsqrt(degrees + 1)
        x = self.convolve(x) * norm
        return F.relu((x + geometric.send_u_recv(x, sources, targets)) * norm)

    def attention(self, x: Any, sources: Any, targets: Any) -> Any:
        scores = geometric.send_uv(self.sender(x), self.receiver(x), sources, targets)
        weights = paddle.exp(F.leaky_relu(scores)).unsqueeze(-1)
        heads = self.project(x).reshape([-1, HEADS, WIDTH // HEADS])
        sums = geometric.send_ue_recv(heads, weights, sources, targets, "mul")
        ones = paddle.ones_like(heads[:, :, :1])
        totals = geometric.send_ue_recv(ones, weights, sources, targets, "mul")
        return F.elu((sums / (totals + 1e-6)).reshape([-1, WIDTH]))

    def sage(self, x: Any, sources: Any, targets: Any) -> Any:
        mean = geometric.send_u_recv(x, sources, targets, "mean", paddle.shape(x)[0])
        largest = geometric.send_u_recv(x, sources, targets, "max")
        return F.normalize(self.combine(paddle.concat([x, mean, largest], 1)))

    def forward(self, features: Any, edges: Any, graph_ids: Any) -> Any:
        sources, targets = edges[:, 0], edges[:, 1]
        x = self.convolution(features, sources, targets)
        x = self.sage(x + self.attention(x, sources, targets), sources, targets)
        pooled = [geometric.segment_mean(x, graph_ids), geometric.segment_max(x, graph_ids)]
        return self.of_node(x), self.of_graph(paddle.concat(pooled, 1))


def draw_graphs(sizes: list[int], seed: int) -> dict[str, Array]:
    """Graphs of these numbers of nodes, in one batch. Some nodes have no edges, and some many."""
    rng = np.random.default_rng(seed)
    starts = np.cumsum([0, *sizes])
    edges = [
        start + (size * rng.random((3 * size, 2)) ** 2).astype(np.int64)
        for start, size in zip(starts, sizes, strict=False)
    ]
    return {
        "features": rng.normal(size=(starts[-1], FEATURES)).astype(np.float32),
        "edges": rng.permutation(np.concatenate(edges)),
        "graph_ids": np.repeat(np.arange(len(sizes)), sizes),
    }


def make(folder: Path) -> None:
    paddle.seed(0)
    network = GraphNetwork()
    network.eval()
    specs = [
        paddle.static.InputSpec([-1, *array.shape[1:]], array.dtype.name, name)
        for name, array in draw_graphs([2], 0).items()
    ]
    paddle.jit.save(network, str(folder / "inference"), specs)
    run = reference(folder)
    for index, sizes in enumerate(([34], [900, 7, 1, 1800])):
        inputs = draw_graphs(sizes, index + 1)
        case = Case(inputs, run(inputs, {}), ["close"] * 2, f"paddle-{paddle.__version__}", {})
        if fault := degeneracy(case, run(draw_graphs(sizes, 100), {})):
            raise ValueError(f"the outputs {fault}")
        case.write(folder / f"case{index}")
