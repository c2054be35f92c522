import paddle
from cases._programs import program
from oracle import Fn, cases


@program("write_to_array")
def collects(x):
    rows = []
    for i in range(paddle.shape(x)[0]):
        rows.append(x[i : i + 1] * 2)  # noqa: PERF401 (only a statement is exported as a loop)
    return paddle.stack(rows, 1), paddle.concat(rows, 1), rows[0], len(rows)


@program("array_pop")
def pops(x):
    rows = [x[0]]
    for i in range(paddle.shape(x)[0]):
        rows.append(x[i] + 1)  # noqa: PERF401
    last = rows.pop()
    if last.sum() > 2:
        rows.append(last * 3)
    rows[0] = last
    return paddle.stack(rows)


@program("slice_array")
def slices_a_list(x):
    rows = [x[0]]
    for i in range(paddle.shape(x)[0]):
        rows.append(x[i] + 1)  # noqa: PERF401
    return paddle.concat(rows[1:]), rows[-1]


@program("write_to_array")
def appends_in_branches(x):
    rows = [x]
    if x.sum() > 0:
        rows.append(x * 2)
    else:
        rows.append(x * 3)
        rows.append(x)
    return paddle.concat(rows)


@cases("create_array")
def array_is_new_in_each_pass(r, op):
    def function(count):
        def body(i, total):
            rows = paddle.tensor.create_array("int64")
            paddle.tensor.array_write(i, paddle.tensor.array_length(rows), rows)
            return i + 1, total + paddle.tensor.array_length(rows)

        state = [paddle.zeros([1], "int64"), paddle.zeros([1], "int64")]
        return paddle.static.nn.while_loop(lambda i, _: i < count, body, state)[1]

    return Fn(function, r.ints([1], 2, 3), legacy=True)


@cases("read_from_array")
def reads_a_copy(r, op):
    def function(x, index):
        rows = paddle.tensor.create_array("float32", [x, x + 1])
        return paddle.tensor.array_read(paddle._C_ops.assign(rows), index)

    return Fn(function, r.floats([2]), r.ints([1], 0, 1))
