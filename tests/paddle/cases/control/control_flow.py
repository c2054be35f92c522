"""Ordinary Python, which paddle.jit.save turns into branches and loops."""

import numpy as np
import paddle
from cases._programs import program
from oracle import Fn, Op, Weight, cases


@program("conditional_block")
def branches(x):
    if x.sum() > 0:
        y, z = x + 1, x
        if x.max() > 1.5:
            y = y * 2
    else:
        y, z = x, x - 3
    return y, z


@program("conditional_block")
def early_return(x):
    if x.mean() > 0:
        return x * 2
    return x[:1]


@program("while")
def nested_loops(x):
    i, total = paddle.zeros([], "int32"), paddle.zeros([2])
    while i < paddle.shape(x)[0].astype("int32"):
        row = x[i]
        while row.abs().sum() > 0.5:
            row = row / 2
        if row[0] > 0:
            total = total + row
        i += 1
    return total


@program("while")
def swaps(x):
    a, b = x, x + 1
    for _ in range(paddle.shape(x)[0]):
        a, b = b, a
    return a, b


@program("while")
def breaks(x):
    total = paddle.zeros([2])
    for row in x:
        if row[0] < -1:
            continue
        if row[1] > 1:
            break
        total = total + row
    return total


@program("while")
def grows(x):
    y = x
    while paddle.shape(y)[0] < 5:
        y = paddle.concat([y, x * 2])
    return y


@program("while")
def assigns_rows(x):
    y = paddle.zeros_like(x)
    for i in range(paddle.shape(x)[0]):
        y[i] = x[i] + y[i - i // 2 - i % 2]
    return y


@program("while", pir=False)  # Paddle 3 cannot export it
def binds_late(x):
    for i in range(paddle.shape(x)[0]):
        if x[i].sum() > -5:
            doubled = x[i] * 2
        last = doubled + 1
    return last


@program("while", pir=False)  # Paddle 3 cannot export it
def returns_from_a_loop(x):
    for i in range(paddle.shape(x)[0]):
        if x[i].sum() > 0:
            return x[i]
    return x[0] * 0


@program("conditional_block")
def binds_in_one_branch(x):
    y = x
    if x.sum() > 0:
        unused = x * 2
        y = unused + 1
    elif x.min() < -1 and not x.max() > 1:
        y = x.abs() if x.mean() < -0.5 else x * x
    return y


@program("concat")
def decodes(x):
    ids, done = paddle.zeros([2, 1], "int64"), paddle.zeros([2], "bool")
    for step in range(paddle.shape(x)[0]):
        token = (x[step] > 0).astype("int64")
        ids, done = paddle.concat([ids, token[:, None]], 1), done | (token == 0)
        if done.all():
            break
    return ids


@program("set_value")
def assigns_in_place(x):
    y = x * 1
    y[y > 1] = 0
    y[0] += 1
    y[:, 1:] *= 2
    return y


@cases("while")
def weights_in_a_body(r, op):
    def function(x, count, weight):
        def body(i, y):
            return i + 1, paddle.tanh(y @ weight)

        start = paddle.zeros([1], "int64")
        return paddle.static.nn.while_loop(lambda i, _: i < count, body, [start, x])[1]

    count = np.int64([r.choice(0, 1, 3)])
    return Fn(function, r.floats([1, 2]), count, Weight(r.floats([2, 2])), legacy=True)


@cases("conditional_block")
def switches(r, op):
    def function(x, index):
        return paddle.static.nn.switch_case(index, [lambda: x + 1, lambda: x * x], lambda: -x)

    return Fn(function, r.floats([2]), np.int32([r.choice(0, 1, 5)]), legacy=True)


@cases("conditional_block")
def assigns_outwards(r, op):
    def function(x):
        y = x + 1

        def overwrite():
            paddle.assign(x * 3, y)

        paddle.static.nn.cond(x.sum() > 0, overwrite)
        return y * 2

    return Fn(function, r.floats([2]), legacy=True, pir=False)  # Paddle 3's export drops the branch


class Cube(paddle.autograd.PyLayer):
    @staticmethod
    def forward(context, x):
        return x * x * x

    @staticmethod
    def backward(context, gradient):
        return gradient


@cases("pylayer")
def own_gradient(r, op):
    def function(x):
        return Cube.apply(x) + 1

    return Fn(function, r.floats([2]), jit=True, legacy=True)


@cases("print")
def exported_print(r, op):
    return Fn(lambda x: paddle.static.Print(x) + 1, r.floats([r.integer(1, 3)]), legacy=True)


@cases("print")
def prints(r, op):
    x = r.floats(r.shape(empty=True))
    return Op(op, {"In": x}, {"first_n": 0, "message": "", "summarize": 0}, expect={"Out": x})


@cases("select_input")
def select_input(r, op):
    count = r.integer(1, 3)
    inputs = {"X": [r.floats(r.shape()) for _ in range(count)]}
    if r.flag():
        return Op(op, inputs | {"Mask": np.int32([count])}, error="variables to choose from")
    return Op(op, inputs | {"Mask": r.ints([1], 0, count - 1, "int32")})


@cases("select_output")
def select_output(r, op):
    return Op(op, {"X": r.floats(r.shape()), "Mask": np.int32([0])})
