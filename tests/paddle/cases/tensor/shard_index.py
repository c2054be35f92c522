import numpy as np
from oracle import Op, cases


@cases("shard_index")
def shards(r, op):
    total, count = r.integer(4, 12), r.integer(1, 3)
    x = r.ints([*r.shape(1, 2, 6), 1], 0, total - 1, r.choice("int32", "int64"))
    attrs = {"index_num": total, "nshards": count, "shard_id": r.integer(0, count - 1)}
    return Op(op, {"X": x}, attrs | {"ignore_value": r.choice(-1, 99)})


@cases("shard_index")
def stray_index(r, op):
    attrs = {"index_num": 4, "nshards": 2, "shard_id": 0}
    return Op(op, {"X": np.int64([[r.choice(-1, 4)]])}, attrs, error="index")
