import paddle
from oracle import Fn, Op, cases


@cases("reduce_as")
def to_a_shape(r, op):
    dtype, shape = r.choice("float32", "float64", "int32", "int64", "bool"), r.shape(1, 3)
    x, target = r.tensor(shape, dtype), r.tensor(r.broadcast_from(shape) or [1], dtype)
    return Fn(lambda x, target: paddle.reduce_as(x, target), x, target)


@cases("identity_loss")
def of_everything(r, op):
    x = r.floats(r.shape(1, 3), dtype=r.choice("float32", "float64"))
    return Op(op, {"X": x}, {"reduction": r.choice(0, 1, 2)})
