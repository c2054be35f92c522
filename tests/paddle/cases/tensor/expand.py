import paddle
from cases._tensors import data, given
from oracle import Fn, Op, cases


@cases("expand_v2")
def expand(r, op):
    shape = r.shape(0, 4, 3)
    x = data(r, r.broadcast_from(shape), "int64", "bool")
    if x.ndim and r.flag():
        shape[-r.integer(1, x.ndim)] = -1
    inputs, attrs = given(r, "shape", shape, "Shape", "expand_shapes_tensor")
    return Op(op, {"X": x} | inputs, attrs)


@cases("expand_as_v2")
def expand_as(r, op):
    shape = r.shape(1, 4, 3)
    inputs = {"X": r.floats(r.broadcast_from(shape)), "Y": r.choice(None, r.floats(shape))}
    return Op(op, inputs, {"target_shape": shape})


@cases("expand_v2")
def refused(r, op):
    x = r.floats([1, 3, 2, 2])
    return Op(op, {"X": x}, {"shape": [1, 6, 2, 2]}, error="cannot expand axis 1")


@cases("expand_v2")
def exported(r, op):
    function = r.choice(
        lambda x: x[:, :1].expand([paddle.shape(x)[0], 2, -1, -1]),
        lambda x: x[:, :, :1].expand_as(x),
    )
    return Fn(function, r.floats([1, 4, 2, 2]))
