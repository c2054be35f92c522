import numpy as np
import paddle
from oracle import Fn, Op, cases

OUTPUTS = ("Reindex_Src", "Reindex_Dst", "Out_Nodes")


@cases("graph_reindex")
def renumber(r, op):
    dtype, kinds_of_edge = r.choice("int32", "int64"), r.choice(1, 2)
    x = r.ints([r.integer(1, 4)], 0, 9, dtype)
    counts = r.ints([len(x) * kinds_of_edge], 0, 3, "int32")
    counts[-1] += 1
    inputs = {"X": x, "Neighbors": r.ints([counts.sum()], 0, 9, dtype), "Count": counts}
    return Op(op, inputs, outputs=OUTPUTS, pir=False)


@cases("graph_reindex")
def exported(r, op):
    buffers = [np.full(10, -1, "int32")] * r.choice(0, 2)
    arguments = r.distinct([3], "int64"), r.ints([5], 0, 9), np.int32([2, 0, 3])
    return Fn(paddle.geometric.reindex_graph, *arguments, *buffers)


@cases("graph_reindex")
def wrong_counts(r, op):
    counts = np.int32(r.choice([1, 1], [2, 2], [-1, 4]))
    inputs = {"X": np.int64([0, 1]), "Neighbors": np.int64([4, 5, 6]), "Count": counts}
    return Op(op, inputs, outputs=OUTPUTS, error="Count must add up")
