"""Cases for PIR ops that Paddle will not export: most of them need a GPU even for that."""

import paddle
from op_compute import add_host_op, dtype_of
from oracle import Fn


def unexported(op, inputs, attrs, outputs, expect, doubles=()):
    """Paddle's translator makes the op from named slots, and so it chooses the operands' order.

    `expect` is the first of the outputs, from a formula. `doubles` names float64 attributes.
    """
    inputs = {name: array for name, array in inputs.items() if array is not None}

    def add_op(*values):
        legacy = paddle.base.core.ProgramDesc()
        block = legacy.block(0)
        for name, array in (inputs | dict.fromkeys(outputs, expect)).items():
            block.var(name.encode()).set_shape(list(array.shape))
            block.var(name.encode()).set_dtype(dtype_of(array))
        for column, name in enumerate(inputs):
            add_host_op(block, "feed", "feed", name, column)
        desc = block.append_op()
        desc.set_type(op)
        for name in inputs:
            desc.set_input(name, [name])
        for name in outputs:
            desc.set_output(name, [name])
        for name, value in attrs.items():
            (desc._set_float64_attr if name in doubles else desc._set_attr)(name, value)

        program = paddle.pir.translate_to_pir(legacy)
        ops = program.global_block().ops
        for feed, value in zip(ops, values, strict=False):
            feed.result(0).replace_all_uses_with(value)
        for translated in ops[len(values) :]:
            paddle.static.default_main_program().global_block().move_op_to_block_end(translated)
        return ops[-1].result(0)

    return Fn(add_op, *inputs.values(), expect=[expect])
