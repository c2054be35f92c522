import numpy as np
import paddle
from cases._unfused import in_each_format, rotate, unfused
from op_compute import MAJOR
from oracle import cases


@cases("fused_rotary_position_embedding")
def rotary(r, op):
    length, size, has_tables = 3, 4, r.flag()
    attrs = {"use_neox_rotary_style": not has_tables or r.flag()}
    if MAJOR == 3:
        attrs |= {"time_major": r.flag(), "rotary_emb_base": r.choice(10000.0, 50.0)}
    lead = [length, 2] if attrs.get("time_major") else [2, length]
    heads = r.choice({"q": 2}, {"q": 2, "k": 2, "v": 2}, {"q": 2, "k": 1 if MAJOR == 3 else 2})
    arrays = {name: r.floats([*lead, count, size]) for name, count in heads.items()}
    turned = r.choice(size, 2) if has_tables and MAJOR == 3 else size
    if has_tables:
        shape = r.choice([5, turned], [1, length, 1, turned])
        arrays |= {"sin": r.floats(shape, -1, 1), "cos": r.floats(shape, -1, 1)}
        arrays |= {"position_ids": r.ints([2, length], 0, length - 1)} if r.flag() else {}

    def reference(sin=None, cos=None, position_ids=None, **tensors):
        if not has_tables:
            rates = attrs.get("rotary_emb_base", 1e4) ** (-np.arange(0, size, 2) / size)
            angles = paddle.to_tensor(np.outer(range(length), rates.repeat(2)), "float32")
            sin, cos = angles.sin(), angles.cos()
        ids = paddle.arange(length)[None] if position_ids is None else position_ids
        ids = ids.T if attrs.get("time_major") else ids
        cos, sin = (table.reshape([-1, 1, turned])[ids] for table in (cos, sin))
        results = [tensors[name].clone() for name in heads]
        for x in results:
            x[..., :turned] = rotate(x[..., :turned], cos, sin, attrs["use_neox_rotary_style"])
        return results

    expect = dict(zip((f"out_{name}" for name in heads), unfused(reference, arrays), strict=True))
    return in_each_format(op, arrays, attrs, expect)
