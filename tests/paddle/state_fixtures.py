#!/usr/bin/env python3
"""Rewrite tests/fixtures/state/: layers that update a buffer, and Paddle's answer to each run.

A line is an op case whose inputs and outputs are those of successive runs. Paddle's predictor gives
the answers with its passes off: its constant folding freezes a buffer that the program also writes.
"""

import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import environments

if __name__ == "__main__" and len(sys.argv) == 1:
    sys.exit(sum(environments.run(version, Path(__file__), "--here") for version in (2, 3)))

import numpy as np
import paddle
from op_compute import CPU, MAJOR, read_export, tensor_record
from paddle.jit.dy2static.program_translator import convert_to_static

Update = Callable[[Any, Any], Any]
INPUTS = [np.array([value, value + 1], "float32") for value in (1, 2, 3, 1)]


def remembers_its_input(self: Any, x: Any) -> Any:
    change = x - self.s
    paddle.assign(x, self.s)
    return change


def adds(self: Any, x: Any) -> Any:
    self.s += x
    return self.s * 1.0


def returns_the_buffer(self: Any, x: Any) -> Any:
    return paddle.assign(self.s + x, self.s)


def swaps(self: Any, x: Any) -> Any:
    total = self.s + x
    paddle.assign(self.t, self.s)
    paddle.assign(total, self.t)
    return self.s * 1.0


def grows(self: Any, x: Any) -> Any:
    paddle.assign(paddle.concat([self.s, x]), self.s)
    return self.s.sum() + x


def sets_two_items(self: Any, x: Any) -> Any:
    self.s[0] = self.s[0] + x[1]
    self.s[1] = self.s[1] + self.s[0]
    return self.s * 1.0


def sets_after_reading(self: Any, x: Any) -> Any:
    total = self.s + x
    self.s[0] = 5.0
    return total


def sets_by_mask(self: Any, x: Any) -> Any:
    total = self.s + x
    self.s[x > 2.5] = 7.0
    return total


def sets_through_detach(self: Any, x: Any) -> Any:
    alias = self.s.detach()
    alias[0] = alias[0] + x[1]
    return alias + self.t


def fills(self: Any, x: Any) -> Any:
    total = self.s + x
    paddle.tensor.fill_constant([2], "float32", 4.0, out=self.s)
    paddle.assign(np.array([3, 4], "float32"), self.t)
    return total * self.t


def counts(self: Any, x: Any) -> Any:
    paddle.increment(self.count)
    return x + self.count


def sets_in_a_branch(self: Any, x: Any) -> Any:
    if x[0] > 1.5:
        self.s[0] = self.s[0] + x[0]
    return self.s * 1.0


def sets_an_alias_in_a_branch(self: Any, x: Any) -> Any:
    alias = self.s
    if x[0] > 1.5:
        alias[0] = alias[0] + x[0]
    alias[1] = alias[1] + 1
    return alias + 10 * self.s


def sets_an_alias_in_a_loop(self: Any, x: Any) -> Any:
    alias = self.s
    for _ in range(x[0].astype("int64")):
        alias[0] = alias[0] + x[0]
    return alias + 10 * self.s


def reads_the_original_in_a_loop(self: Any, x: Any) -> Any:
    local = x * 1.0
    alias, local_alias, total = self.s, local, x * 0
    for _ in range(x[0].astype("int64")):
        alias[0] = alias[0] + x[0]
        local_alias[1] = local_alias[1] + 1
        total = total + self.s + local
    return total


def sets_one_of_two(self: Any, x: Any) -> Any:
    if x[0] > 1.5:  # noqa: SIM108
        chosen = self.s
    else:
        chosen = self.t
    chosen[0] = chosen[0] + x[0]
    return self.s * 10 + self.t


def sets_and_then_rebinds(self: Any, x: Any) -> Any:
    alias = self.s
    for _ in range(x[0].astype("int64")):
        alias[0] = alias[0] + x[0]
        alias = alias * 2
    return alias + 100 * self.s


def sets_or_rebinds(self: Any, x: Any) -> Any:
    alias = self.s
    if x[0] > 1.5:
        alias[0] = alias[0] + x[0]
    else:
        alias = alias * 2
    alias[1] = alias[1] + 1
    return alias + 100 * self.s


def may_rebind_in_a_loop(self: Any, x: Any) -> Any:
    alias = self.s
    for i in range(x[0].astype("int64")):
        if i == 2:
            alias = alias * 2
    alias[0] = alias[0] + 1
    return alias + 100 * self.s


def keeps_the_last_pass(self: Any, x: Any) -> Any:
    earlier, latest = x * 1.0, x * 2.0
    for _ in range(x[0].astype("int64")):
        earlier = latest
        latest = latest * 2
        latest[0] = latest[0] + 1
    return earlier + 100 * latest


def adds_in_a_loop(self: Any, x: Any) -> Any:
    for _ in range(x[0].astype("int64")):
        self.s = self.s + x
    return self.s * 1.0


def fills_rows(self: Any, x: Any) -> Any:
    count = x[0].astype("int64")
    rows = paddle.zeros([count, 2])
    for i in range(count):
        rows[i] = rows[i - 1] + x
    return rows.sum(0)


def fills_some_rows(self: Any, x: Any) -> Any:
    count = x[0].astype("int64")
    rows = paddle.zeros([count, 2])
    for i in range(count):
        if i % 2 == 0:
            rows[i] = x
    return rows.sum(0)


def fills_rows_until_done(self: Any, x: Any) -> Any:
    count = x[0].astype("int64")
    rows = paddle.zeros([count, 2])
    for i in range(count):
        if i == count // 2:
            break
        rows[i] = x
    return rows.sum(0)


def fills_rows_by_tensor(self: Any, x: Any) -> Any:
    count = x[0].astype("int64")
    rows = paddle.zeros([count, 2])
    for i in range(count):
        rows[(i // 2).reshape([1])] = x
    return rows.sum(0)


UPDATES: list[Update] = [remembers_its_input, adds, returns_the_buffer, swaps, grows, fills, counts]
UPDATES += [sets_two_items, sets_after_reading, sets_by_mask, sets_in_a_branch, sets_one_of_two]
UPDATES += [sets_an_alias_in_a_branch, sets_an_alias_in_a_loop, reads_the_original_in_a_loop]
UPDATES += [sets_and_then_rebinds, sets_or_rebinds, may_rebind_in_a_loop, keeps_the_last_pass]
UPDATES += [fills_rows, fills_some_rows, fills_rows_until_done, fills_rows_by_tensor]
# The other version cannot export this one.
UPDATES += [sets_through_detach if MAJOR == 3 else adds_in_a_loop]


class Stateful(paddle.nn.Layer):  # type: ignore[misc]
    def __init__(self, update: Update) -> None:
        super().__init__()
        self.update = convert_to_static(update)
        self.register_buffer("s", paddle.zeros([2]))
        self.register_buffer("t", paddle.ones([2]))
        self.register_buffer("count", paddle.zeros([1]))

    def forward(self, x: Any) -> Any:
        return self.update(self, x)


def answers(prefix: str) -> Iterator[Any]:
    program = prefix + (".json" if MAJOR == 3 else ".pdmodel")
    config = paddle.inference.Config(program, prefix + ".pdiparams")
    config.disable_glog_info()
    config.disable_mkldnn()
    config.switch_ir_optim(False)
    for name in (
        "constant_folding",
        "common_subexpression_elimination",
        "dead_code_elimination",
        "inplace",
    ):
        config.delete_pass(f"{name}_pass")
    predictor = paddle.inference.create_predictor(config)
    for x in INPUTS:
        predictor.get_input_handle("x").copy_from_cpu(x)
        predictor.run()
        yield predictor.get_output_handle(predictor.get_output_names()[0]).copy_to_cpu()


def record(update: Update, prefix: str) -> dict[str, Any]:
    paddle.disable_static()
    # Pruning would drop an update that the output does not depend on.
    spec = paddle.static.InputSpec([2], "float32", "x")
    paddle.jit.save(Stateful(update), prefix, [spec], skip_prune_program=True)
    paddle.enable_static()
    exported, weights = read_export(prefix)
    with paddle.static.scope_guard(paddle.static.Scope()):
        executor = paddle.static.Executor(CPU)
        paddle.static.load_inference_model(prefix, executor)
        scope = paddle.static.global_scope()
        first = [
            tensor_record(name, np.array(scope.find_var(name).get_tensor())) for name in weights
        ]
    return {
        "name": update.__name__,
        "program": exported,
        "weights": first,
        "inputs": [tensor_record("x", x) for x in INPUTS],
        "outputs": [tensor_record("y", y) for y in answers(prefix)],
    }


if __name__ == "__main__":
    target = (
        environments.ROOT / "tests/fixtures/state" / ("pir.jsonl" if MAJOR == 3 else "legacy.jsonl")
    )
    with tempfile.TemporaryDirectory() as folder:
        records = [record(update, f"{folder}/{update.__name__}") for update in UPDATES]
    target.write_text("".join(json.dumps(r, separators=(",", ":")) + "\n" for r in records))
