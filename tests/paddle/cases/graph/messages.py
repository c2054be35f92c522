import numpy as np
import paddle
from cases._tensors import NUMBERS, pick
from oracle import Fn, Op, cases

POOLINGS = ("SUM", "MEAN", "MAX", "MIN")


def edges(r, senders, receivers):
    count, dtype = r.integer(1, 7), pick(r, "int32", "int64")
    return r.ints([count], 0, senders - 1, dtype), r.ints([count], 0, receivers - 1, dtype)


def rows_that_broadcast(r):
    row = r.shape(1, 2, 3)
    return [[pick(r, size, size, 1) for size in row] for _ in range(2)]


@cases("graph_send_recv", "graph_send_ue_recv")
def receive(r, op):
    nodes, out_size, dtype = r.integer(1, 4), r.choice(0, 2, 5), r.choice(*NUMBERS)
    sources, targets = edges(r, nodes, out_size or nodes)
    x_row, y_row = rows_that_broadcast(r)
    inputs = {"X": r.tensor([nodes, *x_row], dtype), "Src_index": sources, "Dst_index": targets}
    attrs = {"reduce_op": r.choice(*POOLINGS)}
    if op == "graph_send_ue_recv":
        inputs["Y"] = r.tensor([len(sources), *y_row], dtype)
        attrs["message_op"] = r.choice("ADD", "MUL")
    if r.flag():
        return Op(op, inputs | {"Out_size": np.int32([out_size])}, attrs, pir=False)
    return Op(op, inputs, attrs | {"out_size": [out_size]})


@cases("graph_send_recv")
def exported_rows(r, op):
    x, pooling = r.floats([4, *r.shape(0, 2, 3)]), r.choice("sum", "max")
    out_size = r.choice(None, 3, np.array(5))
    return Fn(paddle.geometric.send_u_recv, x, *edges(r, 4, 3), pooling, out_size, dynamic=True)


@cases("graph_send_ue_recv")
def exported_rows_and_edges(r, op):
    sources, targets = edges(r, 3, 3)
    x, y = r.floats([3, 2, 2]), r.floats([len(sources), 2, 1], 1, 2)
    return Fn(paddle.geometric.send_ue_recv, x, y, sources, targets, r.choice("sub", "div"), "mean")


@cases("graph_send_recv")
def older_pool_type(r, op):
    x = r.floats([2, 3])
    inputs = {"X": x, "Src_index": np.int64([0, 1]), "Dst_index": np.int64([1, 1])}
    expected = np.stack([np.zeros_like(x[0]), x.max(axis=0)])
    return Op(op, inputs, {"pool_type": "MAX"}, expect={"Out": expected})


@cases("graph_send_recv")
def no_edges(r, op):
    x, none = r.floats([2, 3]), r.ints([0])
    inputs = {"X": x, "Src_index": none, "Dst_index": none}
    return Op(op, inputs, {"reduce_op": "MEAN"}, expect={"Out": np.zeros_like(x)})


@cases("graph_send_recv")
def stray_edge(r, op):
    ends = {"Src_index": np.int64([0]), "Dst_index": np.int64([1])}
    ends[r.choice(*ends)] = np.int64([r.choice(-1, 2)])
    return Op(op, {"X": r.floats([2, 3])} | ends, error="is not in [0, 2)")


@cases("graph_send_uv")
def both_ends(r, op):
    dtype, (x_row, y_row) = r.choice(*NUMBERS), rows_that_broadcast(r)
    inputs = {"x": r.tensor([3, *x_row], dtype), "y": r.tensor([2, *y_row], dtype)}
    inputs["src_index"], inputs["dst_index"] = edges(r, 3, 2)
    return Op(op, inputs, {"message_op": r.choice("ADD", "MUL")}, ["out"])


@cases("graph_send_uv")
def stray_end(r, op):
    ends = {"src_index": np.int64([0]), "dst_index": np.int64([1])}
    ends[r.choice(*ends)] = np.int64([2])
    inputs = {"x": r.floats([2, 3]), "y": r.floats([2, 3])} | ends
    return Op(op, inputs, outputs=["out"], error="node")


@cases("segment_pool")
def segments(r, op):
    x = r.tensor([r.integer(1, 6), *r.shape(0, 2, 3)], r.choice(*NUMBERS))
    ids = np.sort(r.ints([len(x)], 0, 3, pick(r, "int32", "int64")))
    return Op(op, {"X": x, "SegmentIds": ids}, {"pooltype": r.choice(*POOLINGS)})


@cases("segment_pool")
def unsorted_segments(r, op):
    ids = np.int64(r.choice([0, 2, 1], [-1, 0, 0]))
    return Op(op, {"X": r.floats([3, 2]), "SegmentIds": ids}, error="must be sorted")
