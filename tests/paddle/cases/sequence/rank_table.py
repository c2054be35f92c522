import paddle
from cases._sequences import nested
from fluid import append, apply, array, counter, loop, read, variable, variable_of_kind, write
from oracle import Fn, Weight, cases


def legacy(function, *arguments, **options):
    return Fn(function, *arguments, legacy=True, pir=False, dynamic=True, **options)


def rank_table(x, level=0):
    return apply("lod_rank_table", x, out=variable_of_kind("LOD_RANK_TABLE"), level=level)


def by_table(op, table, out, **inputs):
    return append(op, {"RankTable": table, **inputs}, {"Out": out})[0]


@cases("max_sequence_len")
def longest(r, op):
    level = r.choice(0, 1)
    x = nested(r, 3, 2, 1, shortest=0)
    return legacy(lambda x: by_table(op, rank_table(x, level), variable("int64")), x)


@cases("reorder_lod_tensor_by_rank")
def reorder(r, op):
    count = r.integer(2, 4)
    x, ranked = nested(r, count, r.choice(0, 1, 2), 2), nested(r, count, 1, 1, shortest=0)
    return legacy(lambda x, ranked: by_table(op, rank_table(ranked), variable(), X=x), x, ranked)


@cases("shrink_rnn_memory")
def shrink(r, op):
    count, step = r.integer(2, 4), r.choice(0, 1)

    def function(x, ranked):
        return by_table(op, rank_table(ranked), variable(), X=x, I=counter(step))

    return legacy(function, nested(r, count, r.choice(0, 1, 2), 2), nested(r, count, 1, 1))


@cases("lod_tensor_to_array")
def steps_and_back(r, op):
    depth, level = r.choice((1, 0), (2, 0), (2, 1), (3, 1))
    dtype = r.choice("float32", "int64")

    def function(x):
        table = rank_table(x, level)
        steps = by_table(op, table, array(dtype), X=x)
        back = by_table("array_to_lod_tensor", table, variable(dtype), X=steps)
        return read(steps, counter(0)), read(steps, counter(1)), back

    shortest = r.choice(0, 1) if depth == 1 else 1
    return legacy(function, nested(r, r.integer(2, 3), depth, 2, shortest=shortest, dtype=dtype))


def dynamic_rnn(x, first_state, context, w):
    """What Paddle 1's DynamicRNN makes of a step input, a memory and a static input."""
    table, i = rank_table(x), counter(0)
    steps = by_table("max_sequence_len", table, variable("int64"))
    inputs, outputs = by_table("lod_tensor_to_array", table, array(), X=x), array()
    first_state, context = (
        by_table("reorder_lod_tensor_by_rank", table, variable(), X=each)
        for each in (first_state, context)
    )
    states = write(first_state, i, array())
    goes_on = apply("less_than", i, steps, out=variable("bool"))
    with loop(goes_on):
        state, context = (
            by_table("shrink_rnn_memory", table, variable(), X=each, I=i)
            for each in (read(states, i), context)
        )
        summary = paddle.static.nn.sequence_pool(context, "sum", is_test=True)
        state = apply("tanh", apply("sum", [read(inputs, i), paddle.matmul(state, w), summary]))
        write(state, i, outputs)
        write(state, apply("increment", i, out=i), states)
        apply("less_than", i, steps, out=goes_on)
    return by_table("array_to_lod_tensor", table, variable(), X=outputs)


@cases("array_to_lod_tensor")
def whole_rnn(r, op):
    x, context = nested(r, 3, 1, 2, shortest=0), nested(r, 3, 1, 2)
    return legacy(dynamic_rnn, x, r.floats([3, 2]), context, Weight(r.floats([2, 2])))


@cases("reorder_lod_tensor_by_rank")
def other_batch(r, op):
    def function(x, ranked):
        return by_table(op, rank_table(ranked), variable(), X=x)

    return legacy(function, r.floats([2, 3]), nested(r, 3, 1, 1), error="has 2 rows, not 3")
