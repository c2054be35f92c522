import paddle
from cases._unfused import in_each_format
from op_compute import MAJOR
from oracle import DTYPE, Fn, Op, cases


def draw_packing(r):
    bits, arch = r.choice(8, 4), r.choice(70, 80)
    options = {"algo": f"weight_only_int{bits}", "arch": arch}
    return bits, options | ({"group_size": r.choice(-1, 64)} if MAJOR == 3 else {})


@cases("weight_quantize")
def quantize(r, op):
    _, options = draw_packing(r)
    x = r.ints([128, 16]).astype("float16")  # short in a fixture, and not whole levels
    return Fn(lambda x: paddle.nn.quant.weight_quantize(x, **options), x, legacy=True)


@cases("weight_dequantize")
def dequantize(r, op):
    # Only a GPU unpacks, so this is checked by undoing what Paddle's CPU kernel packed.
    bits, options = draw_packing(r)
    top, columns = 2 ** (bits - 1) - 1, 16
    levels = r.ints([128, columns], -7, 7)
    levels[::64] = top
    steps = r.ints([2 if options.get("group_size") == 64 else 1, columns], 0, 1) + 1
    matrix = (levels * steps.repeat(128 // len(steps), 0)).astype("float16")
    with paddle.base.dygraph.guard():
        packed = paddle.nn.quant.weight_quantize(paddle.to_tensor(matrix), **options | {"arch": 80})
        x, scale = (tensor.numpy() for tensor in packed)
    del options["arch"]
    attrs = options | ({"out_dtype": DTYPE["float16"]} if MAJOR == 2 else {})
    return in_each_format(op, {"x": x, "scale": scale}, attrs, {"out": matrix})


@cases("weight_quantize")
def refused(r, op):
    attrs, error = r.choice(({"arch": 100}, "arch"), ({"algo": "llm.int8"}, "algo"), ({}, "tiles"))
    return Op(op, {"x": r.floats([2, 4])}, attrs, ["out", "scale"], error=error)
