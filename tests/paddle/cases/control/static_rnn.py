import paddle
from fluid import append, apply, block, variable, variable_of_kind
from oracle import Fn, Op, Weight, cases


def static_rnn(reverse, x, y, first_state, w):
    """What Paddle 1's StaticRNN makes. In the body, an input's or output's name means one step."""
    program = paddle.static.default_main_program()
    body = program._create_block()
    x_step, y_step = (variable(name=each.name, shape=each.shape[1:]) for each in (x, y))
    previous = variable(shape=first_state.shape)
    state = apply("tanh", apply("sum", [x_step, paddle.matmul(previous, w)]))
    results = [apply("assign", state), apply("elementwise_mul", previous, y_step)]
    program._rollback()
    outputs = [block().create_var(name=z.name, dtype=z.dtype, shape=x.shape) for z in results]
    append(
        "recurrent",
        {"inputs": [x, y], "initial_states": [first_state], "parameters": [w]},
        {"outputs": outputs, "step_scopes": [variable_of_kind("STEP_SCOPES")]},
        has_states=True,
        ex_states=[previous.name],
        states=[state.name],
        sub_block=body,
        reverse=reverse,
    )
    return [*outputs, apply("scale", x, scale=2.0)]


@cases("recurrent")
def steps(r, op):
    shape = [r.choice(1, 3), r.integer(1, 2), 2]
    tensors = r.floats(shape), r.floats(shape), r.floats(shape[1:]), Weight(r.floats([2, 2]))
    return Fn(static_rnn, r.flag(), *tensors, legacy=True, pir=False, dynamic=True)


@cases("recurrent")
def unequal_inputs(r, op):
    tensors = r.floats([2, 1, 2]), r.floats([3, 1, 2]), r.floats([1, 2]), Weight(r.floats([2, 2]))
    return Fn(static_rnn, False, *tensors, legacy=True, pir=False, dynamic=True, error="assertion")


@cases("rnn_memory_helper")
def memory_helper(r, op):
    x = r.floats(r.shape(1))
    return Op(op, {"X": x}, {"dtype": 5}, expect={"Out": x})  # Paddle 2.6 has dropped it
