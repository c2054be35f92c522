import numpy as np
import paddle.nn.functional as F
from oracle import Fn, Op, cases


def draw(r, rank):
    """The sizes of an image, and a window that meets it at every stop."""
    window = r.integers(rank, 1, 5 - rank)
    attrs = {
        "ksize": window,
        "strides": [r.integer(1, size) for size in window],
        "paddings": [r.integer(0, (size - 1) // 2) for size in window],
    }
    return [size + r.integer(0, 5 - rank) for size in window], attrs


@cases("pool2d", "pool3d")
def pool(r, op):
    rank = int(op[4])
    sizes, attrs = draw(r, rank)
    if r.flag():
        attrs["paddings"] = [r.integer(0, size // 2) for size in attrs["ksize"] for _ in "<>"]
    layout = r.choice(*(("NCHW", "NHWC") if rank == 2 else ("NCDHW", "NDHWC")))
    kind = r.choice("window", "window", "window", "adaptive", "global")
    if kind == "adaptive":
        attrs["ksize"] = r.integers(rank, 1, 4)
    attrs |= {
        # Paddle 2.6 ignores `adaptive` here for "max", which its exporter never writes.
        "pooling_type": "avg" if kind == "adaptive" else r.choice("max", "avg"),
        "adaptive": kind == "adaptive",
        "global_pooling": kind == "global",
        "ceil_mode": r.flag(),
        "exclusive": r.flag(),
        "padding_algorithm": r.choice("EXPLICIT", "EXPLICIT", "SAME", "VALID"),
        "data_format": layout,
    }
    batch, channels = r.choice((1, 2), (2, 1))
    shape = [batch, *sizes, channels] if layout[-1] == "C" else [batch, channels, *sizes]
    return Op(op, {"X": r.floats(shape, dtype=r.choice("float32", "float32", "float64"))}, attrs)


@cases("pool2d")
def overhanging(r, op):
    attrs = {"ksize": [2, 2], "strides": [2, 2], "pooling_type": r.choice("max", "avg")}
    return Op(op, {"X": r.floats([1, 2, 1, 4])}, attrs | {"exclusive": r.flag()})


@cases("pool2d")
def global_and_adaptive(r, op):
    attrs = {"ksize": [1, 1], "pooling_type": "avg", "adaptive": True, "global_pooling": True}
    return Op(op, {"X": r.floats([1, 2, 2, 3])}, attrs)


@cases("max_pool2d_with_index", "max_pool3d_with_index")
def with_index(r, op):
    sizes, attrs = draw(r, int(op[8]))
    kind = r.choice("window", "adaptive", "global")
    attrs |= {"adaptive": kind == "adaptive", "global_pooling": kind == "global"}
    return Op(op, {"X": r.ints([1, 2, *sizes], dtype="float32")}, attrs, ["Out", "Mask"])


@cases("pool2d")
def refused(r, op):
    attrs, error = r.choice(
        ({"ksize": [0, 1]}, "window sizes"),
        ({"ksize": [5, 1]}, "does not fit"),
        ({"ksize": [1]}, "window sizes"),
        ({"ksize": [0, 1], "adaptive": True}, "size 0"),
    )
    return Op(op, {"X": r.floats([1, 1, 2, 2])}, attrs | {"pooling_type": "max"}, error=error)


@cases("pool2d", "pool3d")
def exported(r, op):
    rank = int(op[4])
    sizes, attrs = draw(r, rank)
    window = (attrs["ksize"], [r.integer(1, 3) for _ in sizes], [k // 2 for k in attrs["ksize"]])
    ceil, exclusive, mask = r.flag(), r.flag(), r.flag()
    target = r.integers(rank, 1, 3)
    name, arguments, settings = r.choice(
        ("max", window, {"ceil_mode": ceil, "return_mask": mask}),
        ("avg", window, {"ceil_mode": ceil, "exclusive": exclusive}),
        ("adaptive_max", [target], {"return_mask": mask}),
        ("adaptive_avg", [target], {}),
    )
    function = getattr(F, f"{name}_{op}")
    return Fn(lambda x: function(x, *arguments, **settings), r.floats([1, 1, *sizes]))


@cases("max_pool2d_with_index", "max_pool3d_with_index")
def exported_with_index(r, op):
    rank, padding, ceil = int(op[8]), r.choice(0, 1), r.flag()
    pool = getattr(F, f"max_pool{rank}d")
    x = r.distinct([1, 1, *r.integers(rank - 1, 3, 4), 4])
    return Fn(lambda x: pool(x, 3, 2, padding, return_mask=True, ceil_mode=ceil), x)


@cases("lp_pool2d")
def exported_norm(r, op):
    sizes, attrs = draw(r, 2)
    settings = [r.choice(2.0, 1.5, float("inf")), *attrs.values(), r.flag()]
    layout, shape = r.choice(("NCHW", [1, 2, *sizes]), ("NHWC", [1, *sizes, 2]))
    return Fn(lambda x: F.lp_pool2d(x, *settings, layout), r.floats(shape, 0, 2))


@cases("unpool", "unpool3d")
def exported_unpool(r, op):
    rank = 3 if op == "unpool3d" else 2
    sizes = r.integers(rank, 2, 6 - rank)
    output_size = sizes if r.flag() else None

    def there_and_back(x):
        largest, pixels = getattr(F, f"max_pool{rank}d")(x, 2, return_mask=True)
        return getattr(F, f"max_unpool{rank}d")(largest, pixels, 2, output_size=output_size)

    if output_size is None:
        sizes = [size // 2 * 2 for size in sizes]
    return Fn(there_and_back, r.distinct([1, 2, *sizes]), legacy=True)


@cases("unpool", "unpool3d")
def unpool(r, op):
    rank = 3 if op == "unpool3d" else 2
    sizes, attrs = r.integers(rank, 1, 2), draw(r, rank)[1]
    axes = zip(sizes, *attrs.values(), strict=True)
    out = [(n - 1) * stride + window - 2 * padding for n, window, stride, padding in axes]
    indices = r.ints([1, 1, *sizes], 0, int(np.prod(out)) - 1, "int32")
    inputs = {"X": r.floats(indices.shape), "Indices": indices}
    attrs["unpooling_type"] = "max"
    if r.flag():
        return Op(op, inputs, attrs | {"output_size": [size + 1 for size in out]})
    # Only older versions leave the size to the window.
    spread = np.zeros([1, 1, *out], "float32")
    spread.put(indices, inputs["X"])
    return Op(op, inputs, attrs, expect={"Out": spread})


@cases("unpool")
def stray_index(r, op):
    inputs = {"X": r.floats([1, 1, 1, 1]), "Indices": r.ints([1, 1, 1, 1], 4, 9, "int32")}
    return Op(op, inputs, {"ksize": [2, 2]}, error="index of unpool")
