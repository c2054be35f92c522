from oracle import DTYPE, Lod, Op, cases


@cases("tdm_child")
def children(r, op):
    count, dtype = r.integer(1, 3), r.choice("int32", "int64")
    inputs = {"X": r.ints([3, 2], 0, 3, r.choice("int32", "int64"))}
    inputs["TreeInfo"] = r.ints([4, 3 + count], 0, 3, dtype)
    return Op(op, inputs, {"child_nums": count, "dtype": DTYPE[dtype]}, ["Child", "LeafMask"])


@cases("fused_embedding_seq_pool")
def bags(r, op):
    offsets = r.lod()
    ids = Lod(r.ints([offsets[-1], *r.choice([1], [2, 1])], 0, 3), [offsets])
    inputs = {"W": r.floats([4, 2], dtype=r.choice("float32", "float64")), "Ids": ids}
    return Op(op, inputs, {"padding_idx": r.choice(-1, 2)}, pir=False)
