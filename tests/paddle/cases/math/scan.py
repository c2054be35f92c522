import paddle
from cases.math.reduce import NUMBERS
from oracle import COMPLEXES, NARROW_INTEGERS, Fn, Op, cases


@cases("cumsum", "logcumsumexp")
def scan(r, op):
    x = r.tensor(r.shape(), r.choice(*NUMBERS) if op == "cumsum" else "float32")
    flatten = r.flag()
    attrs = {"axis": -1 if flatten else r.axis(x.ndim), "flatten": flatten, "reverse": r.flag()}
    # Paddle ignores `exclusive` for a single element.
    return Op(op, {"X": x}, attrs | {"exclusive": op == "cumsum" and x.size > 1 and r.flag()})


@cases("cumsum", "logcumsumexp", "cummax", "cummin")
def scan_exported(r, op):
    x = r.ints(r.shape(1), -2, 2, "float32")
    return Fn(getattr(paddle, op), x, r.choice(None, r.axis(x.ndim)), legacy=True)


@cases("cummax", "cummin")
def narrow_indices(r, op):
    return Fn(getattr(paddle, op), r.floats([2, 3]), r.axis(2), "int32", legacy=True)


@cases("cumsum", "cumprod", "logcumsumexp")
def scan_directions(r, op):
    x = r.floats([size + 1 for size in r.shape(1, 2, 3)])
    # cumprod has no `flatten`.
    settings = [r.axis(x.ndim), *[False] * (op != "cumprod"), r.flag(), r.flag()]
    return Fn(lambda x: getattr(paddle._C_ops, op)(x, *settings), x)


@cases("cumprod")
def cumprod(r, op):
    x = r.tensor(r.shape(1), r.choice("float32", "int64"))
    return Fn(paddle.cumprod, x, r.axis(x.ndim), legacy=True)


@cases("cumsum")
def of_integers(r, op):
    dtype = r.choice("int32", "int64", *NARROW_INTEGERS)
    x = r.extremes(r.shape(1, 2), dtype)
    return Fn(lambda x, axis: paddle._C_ops.cumsum(x, axis, False, False, False), x, r.axis(x.ndim))


@cases("cumsum", "cumprod")
def of_complexes(r, op):
    x = r.tensor(r.shape(1, 2), r.choice(*COMPLEXES))
    return Fn(getattr(paddle, op), x, r.axis(x.ndim), legacy=op == "cumprod")
