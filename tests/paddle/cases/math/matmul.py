import numpy as np
import paddle
import paddle.nn.functional as F
from cases._unexported import unexported
from oracle import COMPLEXES, Fn, Op, Weight, cases


def factors(r, dtype="float32"):
    """Two tensors that can be multiplied, and whether each is transposed."""
    batch, (m, k, n) = r.shape(0, 2, 3), r.integers(3, 1, 4)
    x_form, y_form = r.choice("plain", "turned", "vector"), r.choice("plain", "turned", "vector")
    x = {"plain": [m, k], "turned": [k, m], "vector": [k]}[x_form]
    y = {"plain": [k, n], "turned": [n, k], "vector": [k]}[y_form]
    # Paddle 2.6 sizes an integer product by one factor's batch alone, so those do not broadcast.
    part = r.broadcast_from if "float" in dtype else list
    x, y = (part(batch) + shape if len(shape) > 1 else shape for shape in (x, y))
    return r.tensor(x, dtype), r.tensor(y, dtype), x_form == "turned", y_form == "turned"


@cases("matmul_v2")
def matmul_v2(r, op):
    x, y, turn_x, turn_y = factors(r, r.choice("float32", "float64", "int64"))
    return Op(op, {"X": x, "Y": y}, {"trans_x": turn_x, "trans_y": turn_y})


@cases("matmul_v2")
def exported(r, op):
    return Fn(paddle.matmul, *factors(r))


@cases("matmul_v2")
def no_depth(r, op):
    inputs = {"X": r.floats([2, 0]), "Y": r.floats([0, 3])}
    return Op(op, inputs, expect={"Out": np.zeros([2, 3], "float32")})


@cases("matmul_v2")
def refused(r, op):
    y, error = r.choice(([2, 2], "inner size of"), ([3, 3, 1], "broadcast"), ([], "0-d"))
    return Op(op, {"X": r.floats([2, 2, 3]), "Y": r.floats(y)}, error=error)


@cases("matmul")
def first_version(r, op):
    batch, (m, k, n) = r.shape(0, 2, 3), r.integers(3, 1, 4)
    turn_x, turn_y = r.flag(), r.flag()
    x = r.choice(batch, []) + ([k, m] if turn_x else [m, k])
    y = r.choice(batch, []) + ([n, k] if turn_y else [k, n])
    x, y = [k] if not turn_x and r.flag() else x, [k] if not turn_y and r.flag() else y
    attrs = {"transpose_X": turn_x, "transpose_Y": turn_y, "alpha": r.real(-2, 2)}
    return Op(op, {"X": r.floats(x), "Y": r.floats(y)}, attrs)


@cases("mul")
def mul(r, op):
    rows, depth, columns = (r.shape(1, 2, 3) for _ in range(3))
    y_depth = r.choice(depth, [int(np.prod(depth))])
    attrs = {"x_num_col_dims": len(rows), "y_num_col_dims": len(y_depth)}
    return Op(op, {"X": r.floats(rows + depth), "Y": r.floats(y_depth + columns)}, attrs)


@cases("matmul", "mul")
def first_versions_exported(r, op):
    x, y = r.floats([2, 2, 2]), r.floats([2, 2, 2])
    if op == "matmul":
        turn_x, turn_y, alpha = r.flag(), r.flag(), r.real(-2, 2)
        out = alpha * (x.swapaxes(1, 2) if turn_x else x) @ (y.swapaxes(1, 2) if turn_y else y)
        attrs = {"transpose_x": turn_x, "transpose_y": turn_y, "alpha": alpha}
        return unexported("legacy_matmul", {"x": x, "y": y}, attrs, ["out"], out)
    splits = r.choice((1, 2), (2, 1))
    return Fn(lambda *args: paddle._C_ops.matmul_with_flatten(*args), x, y, *splits)


@cases("fc")
def fc(r, op):
    rows, depth, columns = r.shape(1, 2, 3), r.shape(1, 2, 3), r.integer(1, 4)
    w = r.floats([int(np.prod(depth)), columns])
    inputs = {"Input": r.floats(rows + depth), "W": w, "Bias": r.choice(r.floats([columns]), None)}
    activation = "" if inputs["Bias"] is None else r.choice("", "relu")
    attrs = {"in_num_col_dims": len(rows), "activation_type": activation}
    if r.flag():  # Paddle 3 would translate the op to one of oneDNN's
        return Op(op, inputs, attrs, pir=False)
    return Fn(lambda *args: paddle._C_ops.fc(*args), *inputs.values(), *attrs.values(), False)


@cases("fc")
def fc_of_paddle_lite(r, op):
    x, w, bias = r.floats([2, 2, 3]), r.floats([3, 2]), r.floats([2])
    padded = r.flag()
    attrs = {"op_type": "matmul_v2", "activation_type": "relu6", "alpha": 1.5}
    inputs = {"Input": x, "W": np.pad(w, (0, 4 * padded)), "Bias": bias}
    out = np.clip(x @ w + bias, 0, 1.5)
    return Op(op, inputs, attrs | {"padding_weights": padded}, expect={"Out": out})


@cases("bmm", "mv", "dot")
def fixed_ranks(r, op):
    b, m, k, n = r.integers(4, 1, 3)
    same = r.choice([k], [m, k])
    x, y = {"bmm": ([b, m, k], [b, k, n]), "mv": ([m, k], [k]), "dot": (same, same)}[op]
    return Fn(getattr(paddle, op), r.floats(x), r.floats(y), legacy=True)


@cases("addmm")
def addmm(r, op):
    m, k, n = r.integers(3, 1, 4)
    addend = r.floats(r.choice([m, n], [1, n], [m, 1], [n]))
    x, y = r.floats([m, k]), r.floats([k, n])
    return Fn(paddle.addmm, addend, x, y, r.real(-2, 2), r.real(-2, 2), legacy=True)


@cases("addmm")
def baddbmm(r, op):
    b, m, k, n = r.integers(4, 1, 3)
    tensors = r.floats([b, 1, n]), r.floats([b, m, k]), r.floats([b, k, n])
    return Fn(lambda *args: paddle.baddbmm(*args), *tensors, r.real(-2, 2), r.real(-2, 2))


@cases("bilinear_tensor_product")
def bilinear(r, op):
    n, p, q, k = r.integers(4, 1, 3)
    x, y, weight = r.floats([n, p]), r.floats([n, q]), r.floats([k, p, q])
    return Fn(F.bilinear, x, y, weight, r.choice(None, r.floats([1, k])), legacy=True)


@cases("fc")
def linear_of_gpu_builds(r, op):
    depth, columns, turned = r.integer(1, 4), r.integer(1, 4), r.flag()
    x, w = (
        r.floats([*r.shape(0, 2), depth]),
        r.floats([columns, depth] if turned else [depth, columns]),
    )
    bias = r.floats([r.choice(columns, 1)])
    return Fn(lambda *args: paddle._C_ops.linear_v2(*args), x, Weight(w), Weight(bias), turned)


@cases("multi_dot")
def chain(r, op):
    sizes = r.integers(r.choice(3, 4, 5), 1, 3)
    shapes = [sizes[i : i + 2] for i in range(len(sizes) - 1)]
    shapes[0], shapes[-1] = shapes[0][r.choice(0, 1) :], shapes[-1][: r.choice(2, 1)]
    return Op(op, {"X": [r.floats(shape) for shape in shapes]})


@cases("matmul_v2")
def of_complexes(r, op):
    dtype, flips = r.choice(*COMPLEXES), {"trans_x": r.flag(), "trans_y": r.flag()}
    x = r.tensor([2, 3, 2] if flips["trans_x"] else [2, 2, 3], dtype)
    y = r.tensor([4, 3] if flips["trans_y"] else [3, 4], dtype)
    return Op(op, {"X": x, "Y": y}, flips)


@cases("matmul_v2")
def real_with_complex(r, op):
    """Shaped as a linear layer, which the passes must not take for one of float32."""
    first, second = r.choice(("float32", "complex64"), ("complex64", "float32"))
    x, w = r.tensor([2, 3], first), r.tensor([3, 4], second)
    return r.choice(
        Op(op, {"X": x, "Y": w}, pir=False),
        Fn(lambda x, w: paddle.matmul(x, w) * 2, x, Weight(w) if second == "float32" else w),
    )


@cases("dot")
def dot_of_complexes(r, op):
    x, y = r.tensor([2, 2, 3], r.choice(*COMPLEXES))
    return Op(op, {"X": x, "Y": y})


@cases("einsum")
def einsum_of_complexes(r, op):
    dtype = r.choice(*COMPLEXES)
    x, w = r.tensor([2, 3, 2], dtype), r.tensor([3, 2, 2], dtype)
    return Fn(lambda x, w: paddle.einsum("bix,iox->box", x, w), x, w)
