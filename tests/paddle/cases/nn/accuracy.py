import paddle
from oracle import Fn, Op, cases


@cases("accuracy")
def counted(r, op):
    shape = [r.integer(3, 7), r.choice(1, 2)]
    inputs = {"Out": r.floats(shape), "Indices": r.ints(shape, 0, 2)}
    inputs["Label"] = r.ints([shape[0], 1], 0, 2)
    return Op(op, inputs, outputs=["Accuracy", "Correct", "Total"])


@cases("accuracy")
def exported(r, op):
    return Fn(paddle.metric.accuracy, r.distinct([5, 3]), r.ints([5, 1], 0, 2), 2, legacy=True)
