import numpy as np
import paddle.nn.functional as F
from oracle import COMPLEXES, Fn, Op, cases


@cases("unfold", "fold")
def patches(r, op):
    attrs = {name: r.integers(2, 1, 2) for name in ("kernel_sizes", "strides", "dilations")}
    attrs["paddings"] = r.integers(4, 0, 1) if op == "unfold" else r.integers(2, 0, 1) * 2
    n, c, image = r.integer(1, 2), r.integer(1, 2), r.integers(2, 3, 4)
    if op == "unfold":
        return Op(op, {"X": r.floats([n, c, *image])}, attrs, ["Y"])
    kernel, stride, dilation, padding = (np.array(values) for values in attrs.values())
    counts = (image + padding[:2] + padding[2:] - dilation * (kernel - 1) - 1) // stride + 1
    x = r.floats([n, c * kernel.prod(), counts.prod()])
    return Op(op, {"X": x}, attrs | {"output_sizes": image}, ["Y"])


@cases("fold")
def of_complexes(r, op):
    return Fn(F.fold, r.tensor([1, 4, 4], r.choice(*COMPLEXES)), [3, 3], 2)


@cases("fold")
def exported(r, op):
    x = r.floats([1, r.integer(1, 2), 3, 3])
    return Fn(lambda x: F.fold(F.unfold(x, 2), [3, 3], 2), x, dynamic=r.flag())
