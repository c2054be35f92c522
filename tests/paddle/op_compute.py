"""Has Paddle compute a case, and turns it into the record that tests/ops/ reads."""

import itertools
import json
import re
import tempfile
from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np
import paddle
from google.protobuf import text_format
from oracle import DTYPE, Fn, Lod, Op, Weight
from paddle.base import core
from paddle.base.executor import _StandaloneExecutor
from paddle.base.framework import OpProtoHolder
from paddle.base.proto import framework_pb2 as proto
from paddle.jit.dy2static.program_translator import convert_to_static

Record = dict[str, Any]
MAJOR = int(paddle.__version__.split(".")[0])
CPU = paddle.CPUPlace()
DIGITS = {"float16": "%.4g", "float32": "%.6g", "float64": "%.10g"}
FIELDS = {
    "INT": ("i", int),
    "LONG": ("l", int),
    "FLOAT": ("f", float),
    "FLOAT64": ("float64", float),
    "BOOLEAN": ("b", bool),
    "STRING": ("s", str),
    "INTS": ("ints", int),
    "LONGS": ("longs", int),
    "FLOATS": ("floats", float),
    "FLOAT64S": ("float64s", float),
    "BOOLEANS": ("bools", bool),
    "STRINGS": ("strings", str),
}
KINDS = {bool: "BOOLEAN", int: "INT", float: "FLOAT", complex: "SCALAR", str: "STRING"}
BOOKKEEPING = ("op_", "use_mkldnn", "use_cudnn", "with_quant_attr")
SCRATCH = tempfile.TemporaryDirectory()
EXPORTS: dict[Hashable, tuple[str, Any, list[str]]] = {}
RUNS = itertools.count()


def array_of(value: Any) -> Any:
    return np.asarray(value.array if isinstance(value, Lod) else value)


def tensor_record(name: str, value: Any, exact: bool = True) -> Record:
    array = array_of(value)
    dtype = array.dtype.name
    flat = array.ravel().astype(np.uint8) if dtype == "bool" else array.ravel()
    if array.dtype.kind == "c":  # each real part, and then its imaginary part
        flat = flat.view(flat.real.dtype)
    if exact or flat.dtype.name not in DIGITS:
        data = " ".join(flat.astype(str))
    else:
        data = " ".join(DIGITS[flat.dtype.name] % number for number in flat.tolist())
    record: Record = {"name": name, "dtype": dtype, "shape": array.shape, "data": data}
    if isinstance(value, Lod) and len(value.offsets):
        record["lod"] = [[int(offset) for offset in level] for level in value.offsets]
    return record


def result_records(values: Iterable[Any]) -> list[Record]:
    return [tensor_record(str(index), value, exact=False) for index, value in enumerate(values)]


def set_tensor(tensor: Any, value: Any) -> None:
    tensor.set(np.array(array_of(value), order="C"), CPU)
    if isinstance(value, Lod):
        tensor.set_lod([[int(offset) for offset in level] for level in value.offsets])


def to_paddle(value: Any) -> Any:
    tensor = core.LoDTensor() if MAJOR == 2 else core.DenseTensor()
    set_tensor(tensor, value)
    return tensor


def from_paddle(tensor: Any) -> Lod:
    if not tensor._is_initialized() and 0 not in tensor.shape():
        raise ValueError("Paddle left an output unwritten")
    return Lod(np.array(tensor), tensor.lod())


def as_text(message: Any) -> str:
    text = text_format.MessageToString(
        message, as_one_line=True, use_short_repeated_primitives=True
    )
    # Single quotes need no escaping in JSON. The printer has escaped any that strings hold.
    return re.sub(
        r'"((?:[^"\\]|\\.)*)"|\s*([{}:,])\s*', lambda found: found[2] or f"'{found[1]}'", text
    )


def set_scalar(scalar: Any, value: Any) -> None:
    if isinstance(value, complex):
        scalar.type, scalar.c.r, scalar.c.i = proto.Scalar.COMPLEX128, value.real, value.imag
        return
    kind, field = {bool: ("BOOLEAN", "b"), int: ("LONG", "i"), float: ("FLOAT64", "r")}[type(value)]
    scalar.type = proto.Scalar.Type.Value(kind)
    setattr(scalar, field, value)


def add_attr(desc: Any, name: str, value: Any, declared: str | None) -> None:
    value = np.asarray(value).tolist()
    listed = isinstance(value, list)
    kind = declared or KINDS[type((value or [0])[0] if listed else value)] + "S" * listed
    attr = desc.attrs.add(name=name, type=proto.AttrType.Value(kind))
    if kind == "SCALAR":
        set_scalar(attr.scalar, value)
    elif kind == "SCALARS":
        for item in value:
            set_scalar(attr.scalars.add(), item)
    elif kind.endswith("S"):
        field, convert = FIELDS[kind]
        getattr(attr, field).extend(map(convert, value if listed else [value]))
    else:
        field, convert = FIELDS[kind]
        setattr(attr, field, convert(value))


def variables(slot: str, value: Any) -> dict[str, Any]:
    if isinstance(value, list | tuple):
        return {f"{slot}{index}": item for index, item in enumerate(value)}
    return {} if value is None else {slot: value}


def schema_of(op: str) -> Any:
    return OpProtoHolder.instance().op_proto_map.get(op, proto.OpProto())


def describe_op(case: Op) -> tuple[Any, dict[str, Any], list[str]]:
    """The OpDesc, its inputs by name, and the names of the outputs to compare."""
    schema = schema_of(case.type)
    desc = proto.OpDesc(type=case.type)
    inputs: dict[str, Any] = {}
    for slot, value in case.inputs.items():
        if named := variables(slot, value):
            desc.inputs.add(parameter=slot, arguments=named)
            inputs |= named
    declared = {attr.name: proto.AttrType.Name(attr.type) for attr in schema.attrs}
    for name, value in case.attrs.items():
        if value is not None:
            add_attr(desc, name, value, declared.get(name))

    counts = case.outputs if isinstance(case.outputs, dict) else dict.fromkeys(case.outputs, 1)
    if case.expect is not None:
        counts = {slot: len(variables(slot, value)) for slot, value in case.expect.items()}
    required = [slot.name for slot in schema.outputs if not slot.dispensable]
    fetched: list[str] = []
    for slot in dict.fromkeys([*counts, *required, *case.unchecked, *case.inplace]):
        names = [f"{slot}_{index}" for index in range(counts.get(slot, 1))]
        names = [case.inplace[slot]] if slot in case.inplace else names
        desc.outputs.add(parameter=slot, arguments=names)
        fetched += names if slot in counts else []
    return desc, inputs, fetched


def op_record(case: Op) -> Record:
    desc, inputs, fetched = describe_op(case)
    record: Record = {"op": as_text(desc), "inputs": [tensor_record(*i) for i in inputs.items()]}
    if case.error is not None:
        return record | {"fetch": fetched, "error": case.error}
    if case.expect is not None:
        record["reference"] = "formula"
        values = [item for slot in case.expect.items() for item in variables(*slot).values()]
    else:
        values = run_op(desc, inputs, fetched)
    outputs = [tensor_record(*output, exact=False) for output in zip(fetched, values, strict=True)]
    return record | {"fetch": fetched, "outputs": outputs}


def list_unused_slots(desc: Any) -> None:
    schema = schema_of(desc.type)
    for given, slots in ((desc.inputs, schema.inputs), (desc.outputs, schema.outputs)):
        for name in sorted({slot.name for slot in slots} - {slot.parameter for slot in given}):
            given.add(parameter=name)


def run_op(desc: Any, inputs: dict[str, Any], fetched: list[str]) -> list[Lod]:
    # oneDNN remembers a weight by its variable's name, so each run has names of its own.
    suffix = f".{next(RUNS)}"
    for slot in (*desc.inputs, *desc.outputs):
        slot.arguments[:] = [name + suffix for name in slot.arguments]
    scope = core.Scope()
    for name, value in inputs.items():
        set_tensor(scope.var(name + suffix).get_tensor(), value)
    for slot in desc.outputs:
        for name in slot.arguments:
            scope.var(name).get_tensor()
    list_unused_slots(desc)
    core.Operator.create(desc.SerializeToString()).run(scope, CPU)
    return [from_paddle(scope.find_var(name + suffix).get_tensor()) for name in fetched]


def dtype_of(value: Any) -> Any:
    return core.VarDesc.VarType(DTYPE[array_of(value).dtype.name])


def translate(desc: Any, inputs: dict[str, Any], fetched: list[str]) -> Any:
    """The PIR that Paddle 3 makes of a legacy program of one op."""
    program = core.ProgramDesc()
    block = program.block(0)
    for column, (name, value) in enumerate(inputs.items()):
        variable = block.var(name.encode())
        variable.set_shape(list(array_of(value).shape))
        variable.set_dtype(dtype_of(value))
        variable.set_lod_level(len(value.offsets) if isinstance(value, Lod) else 0)
        add_host_op(block, "feed", "feed", name, column)
    for slot in desc.outputs:
        for name in slot.arguments:
            if name not in inputs:  # some ops leave the dtype to the Python that adds them
                block.var(name.encode()).set_dtype(dtype_of(next(iter(inputs.values()), 0.0)))
    list_unused_slots(desc)
    holder = proto.ProgramDesc(blocks=[proto.BlockDesc(idx=0, parent_idx=-1, ops=[desc])])
    parsed = core.ProgramDesc(holder.SerializeToString())
    op = block.append_op()
    op.copy_from(parsed.block(0).op(0))
    op.check_attrs()
    op.infer_var_type(block)
    op.infer_shape(block)
    for column, name in enumerate(fetched):
        add_host_op(block, "fetch", name, "fetch", column)
    return paddle.pir.translate_to_pir(program)


def add_host_op(block: Any, kind: str, source: str, target: str, column: int) -> None:
    op = block.append_op()
    op.set_type(kind)
    op.set_input("X", [source])
    op.set_output("Out", [target])
    op._set_attr("col", column)


def translated_record(case: Op) -> Record:
    desc, inputs, fetched = describe_op(case)
    program = translate(desc, inputs, fetched)
    prefix = f"{SCRATCH.name}/translated"
    core.serialize_pir_program(program, prefix + ".json", True, False, False)
    scope = core.Scope()
    for name, value in inputs.items():
        core.set_feed_variable(scope, to_paddle(value), name, 0)
    plan = core.Plan([core.Job("default")], {"default": program})
    results = _StandaloneExecutor(CPU, plan, scope).run(list(inputs), return_numpy=False)
    return {
        "program": read_export(prefix)[0],
        "inputs": [tensor_record(*item) for item in inputs.items()],
        "outputs": result_records(map(from_paddle, results)),
    }


def is_input(argument: Any) -> bool:
    return isinstance(argument, np.ndarray | Lod)


def input_spec(case: Fn, index: int) -> tuple[list[int], str, str]:
    array = array_of(case.arguments[index])
    return [-1] * array.ndim if case.dynamic else list(array.shape), array.dtype.name, f"x{index}"


def parameter(weight: Weight, index: int) -> Any:
    assign = paddle.nn.initializer.Assign(weight.array)
    attr = paddle.ParamAttr(name=f"w{index}", initializer=assign)
    return paddle.create_parameter(list(weight.array.shape), weight.array.dtype.name, attr=attr)


def export_static(case: Fn, prefix: str) -> None:
    main, startup = paddle.static.Program(), paddle.static.Program()
    with paddle.static.program_guard(main, startup):
        arguments, feeds = list(case.arguments), []
        for index, argument in enumerate(case.arguments):
            if isinstance(argument, Weight):
                arguments[index] = parameter(argument, index)
            elif is_input(argument):
                shape, dtype, name = input_spec(case, index)
                levels = len(argument.offsets) if isinstance(argument, Lod) else 0
                arguments[index] = paddle.static.data(name, shape, dtype, levels)
                feeds.append(arguments[index])
        results = paddle.utils.flatten(case.function(*arguments))
        executor = paddle.static.Executor(CPU)
        if startup.global_block().ops:
            executor.run(startup)
        paddle.static.save_inference_model(prefix, feeds, results, executor, program=main)


class Traced(paddle.nn.Layer):  # type: ignore[misc]
    def __init__(self, case: Fn) -> None:
        super().__init__()
        self.function, self.arguments = convert_to_static(case.function), list(case.arguments)
        self.places = [index for index, item in enumerate(case.arguments) if is_input(item)]
        for index, argument in enumerate(case.arguments):
            if isinstance(argument, Weight):
                self.arguments[index] = self.add_parameter(f"w{index}", parameter(argument, index))

    def forward(self, inputs: list[Any]) -> Any:
        given = dict(zip(self.places, inputs))  # noqa: B905 (Paddle's converter wraps zip)
        return self.function(*[given.get(i, item) for i, item in enumerate(self.arguments)])


def export_jit(case: Fn, prefix: str) -> None:
    paddle.disable_static()
    try:
        layer = Traced(case)
        layer.eval()
        specs = [paddle.static.InputSpec(*input_spec(case, index)) for index in layer.places]
        paddle.jit.save(paddle.jit.to_static(layer, [specs], full_graph=True), prefix)
    finally:
        paddle.enable_static()


def pir_ops(holder: Record) -> Iterator[Record]:
    for region in holder.get("regions", []):
        for block in region["blocks"]:
            for op in block["ops"]:
                yield op
                yield from pir_ops(op)


def read_export(prefix: str) -> tuple[Any, list[str]]:
    """The program without its bookkeeping, and the names of its weights."""
    if MAJOR == 3:
        pir = json.loads(Path(prefix + ".json").read_bytes())
        ops = list(pir_ops(pir["program"]))
        for op in ops:
            if op["#"] != "p":
                op.pop("OA", None)
                op["A"] = [attr for attr in op["A"] if attr["N"] != "struct_name"]
        return pir, [op["A"][3] for op in ops if op["#"] == "p"]
    program = proto.ProgramDesc.FromString(Path(prefix + ".pdmodel").read_bytes())
    program.ClearField("op_version_map")
    weights = []
    for block in program.blocks:
        for op in block.ops:
            for attr in [attr for attr in op.attrs if attr.name.startswith(BOOKKEEPING)]:
                op.attrs.remove(attr)
        for var in block.vars:
            for hint in ("need_check_feed", "is_parameter", "stop_gradient"):
                var.ClearField(hint)
            if not var.persistable:
                var.ClearField("persistable")
            elif var.type.type == proto.VarType.LOD_TENSOR:
                weights.append(var.name)
    return as_text(program), weights


def export_key(case: Fn) -> Hashable:
    """Equal for cases that export one program, or None if that is hard to tell."""
    function = case.function
    if not isinstance(function, FunctionType) or function.__closure__ or function.__defaults__:
        return None
    if not all(isinstance(argument, np.ndarray) for argument in case.arguments):
        return None
    return (
        function.__code__,
        case.jit,
        str([input_spec(case, i) for i in range(len(case.arguments))]),
    )


def export(case: Fn) -> tuple[str, Any, list[str]]:
    """The prefix of the files, and what `read_export` says. Exporting costs most, so it is kept."""
    key = export_key(case)
    if key is None or key not in EXPORTS:
        prefix = f"{SCRATCH.name}/{len(EXPORTS) if key else 'once'}"
        (export_jit if case.jit else export_static)(case, prefix)
        EXPORTS[key] = prefix, *read_export(prefix)
    return EXPORTS[key]


def fn_record(case: Fn) -> Record:
    paddle.seed(0)
    with paddle.static.scope_guard(core.Scope()), paddle.utils.unique_name.guard():
        prefix, exported, weights = export(case)
        executor = paddle.static.Executor(CPU)
        program, feeds, fetches = paddle.static.load_inference_model(prefix, executor)
        inputs = {name: case.arguments[int(name[1:])] for name in feeds}
        scope = paddle.static.global_scope()
        record: Record = {
            "program": exported,
            "weights": [
                tensor_record(name, np.array(scope.find_var(name).get_tensor()))
                for name in sorted(set(weights))
            ],
            "inputs": [tensor_record(*item) for item in inputs.items()],
        }
        if case.error is not None:
            return record | {"error": case.error}
        if case.expect is not None:
            return record | {"reference": "formula", "outputs": result_records(case.expect)}
        feed = {name: to_paddle(value) for name, value in inputs.items()}
        results = executor.run(program, feed, fetches, return_numpy=False)
        outputs = map(from_paddle, results)
        # Paddle 3's exports take no sequences, and a LoD that a kernel leaves has no reader.
        return record | {
            "outputs": result_records(map(array_of, outputs) if MAJOR == 3 else outputs)
        }


def compute(case: Op | Fn) -> Record:
    paddle.enable_static()
    if isinstance(case, Fn):
        return fn_record(case)
    return op_record(case) if MAJOR == 2 else translated_record(case)
