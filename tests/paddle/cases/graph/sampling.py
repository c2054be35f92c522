"""Cases whose results leave nothing to chance. tests/ops/graph/sampling_test.cc has the odds."""

import numpy as np
import paddle
from oracle import Fn, Op, cases

NODES, MOST = 5, 3


def graph(r, dtype):
    degrees = r.ints([NODES], 0, MOST)
    degrees[0] = MOST
    starts = np.cumsum([0, *degrees]).astype(dtype)
    return r.ints([starts[-1]], 0, NODES - 1, dtype), starts


@cases("graph_sample_neighbors", "weighted_sample_neighbors")
def one_hop(r, op):
    dtype, size = r.choice("int32", "int64"), r.choice(2, MOST)
    row, starts = graph(r, dtype)
    if size < MOST:  # a node's edges then all come from one neighbour
        row = np.repeat(r.ints([NODES], 0, NODES - 1, dtype), np.diff(starts))
    nodes = np.array([*r.integers(2, 0, NODES - 1), 0], dtype)
    eids = r.distinct(row.shape, dtype) if size == MOST and r.flag() else None
    arguments = nodes, size, eids, eids is not None
    if op == "graph_sample_neighbors":
        return Fn(paddle.geometric.sample_neighbors, row, starts, *arguments, legacy=True)
    sample, weights = paddle.geometric.weighted_sample_neighbors, r.floats(row.shape, 0.1, 1)
    return Fn(sample, row, starts, weights, *arguments, legacy=True)


@cases("graph_sample_neighbors")
def every_neighbor(r, op):
    # Paddle's manual promises this for -1, and its CPU kernel crashes.
    inputs = {"Row": np.int64([4, 5, 6]), "Col_Ptr": np.int64([0, 2, 3]), "X": np.int64([1, 0])}
    return Op(op, inputs, expect={"Out": np.int64([6, 4, 5]), "Out_Count": np.int32([1, 2])})


@cases("graph_sample_neighbors")
def broken_graph(r, op):
    end, node, error = r.choice((3, 1, "node 1 is not in"), (4, 0, "the edges of node 0"))
    inputs = {"Row": np.int64([4, 5, 6]), "Col_Ptr": np.int64([0, end]), "X": np.int64([node])}
    return Op(op, inputs, error=error)


@cases("graph_khop_sampler")
def hops(r, op):
    dtype, count = r.choice("int32", "int64"), r.choice(1, 2, 3)
    # Around a ring, so that every hop has somewhere to go, which Paddle needs.
    row = np.array(
        [(node + step) % 9 for node in range(9) for step in (r.integer(-1, 0), 1)], dtype
    )
    starts, nodes = np.arange(0, 19, 2, dtype), np.array(r.choice([4, 0], [5, 5, 2]), dtype)
    eids = r.choice(None, r.distinct(row.shape, dtype))
    arguments = row, starts, nodes, [2] * count, eids, eids is not None
    # Paddle 3 visits as many nodes at each hop as X has, even past the end of its list.
    is_sound = count == 1 and len(set(nodes)) == len(nodes)
    return Fn(paddle.incubate.graph_khop_sampler, *arguments, legacy=True, pir=is_sound)
