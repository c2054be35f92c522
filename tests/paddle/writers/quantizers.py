"""Each of Paddle's quantisers, as a function of a network, samples of its input, and a folder.

One that writes files which Paddle cannot run returns the folder of their float32 equivalent.
"""

import shutil
from functools import partial

import paddle
from paddle import quantization, static
from paddle.quantization import observers, quanters
from paddle.static import quantization as passes

WEIGHTED = ["conv2d", "depthwise_conv2d", "conv2d_transpose", "mul", "matmul", "matmul_v2"]
FILES = {"model_filename": "inference.pdmodel", "params_filename": "inference.pdiparams"}
# Paddle's own version fails with today's NumPy.
quantization.imperative.utils.fp_numpy_to_naive = lambda x: x.item() if x.size == 1 else x.tolist()


def spec(samples):
    return [static.InputSpec(samples[0].shape, name="x")]


def export(network, samples, folder):
    network.eval()
    paddle.jit.save(network, str(folder / "inference"), spec(samples))


def static_source(network, samples, folder):
    export(network, samples, folder / "float")
    paddle.enable_static()
    return static.Executor(paddle.CPUPlace()), str(folder / "float")


def post_training(network, samples, folder, **options):
    executor, source = static_source(network, samples, folder)

    class Samples(list, paddle.io.Dataset):
        pass

    feeds, place = [static.data("x", samples[0].shape)], paddle.CPUPlace()
    loader = paddle.io.DataLoader(
        Samples(samples), feeds, place, False, batch_size=None, use_buffer_reader=False
    )
    options = {"algo": "abs_max"} | options
    quantizer = passes.PostTrainingQuantization(
        executor, source, data_loader=loader, **FILES, **options
    )
    quantizer.quantize()
    quantizer.save_quantized_model(str(folder), **FILES)


def static_aware(network, samples, folder, linear=False, finish=(), **types):
    """Inserts the fake ops, lets them see the samples, and applies the finishing passes."""
    executor, source = static_source(network, samples, folder)
    program, _, fetches = static.load_inference_model(source + "/inference", executor)
    scope, place = static.global_scope(), paddle.CPUPlace()
    transform = passes.QuantizationTransformPassV2 if linear else passes.QuantizationTransformPass
    others = passes.AddQuantDequantPassV2 if linear else passes.AddQuantDequantPass

    def with_fake_ops(is_test):
        graph = paddle.base.framework.IrGraph(paddle.base.core.Graph(program.desc), is_test)
        with paddle.utils.unique_name.guard("quant_"):
            transform(scope, place, quantizable_op_type=WEIGHTED, **types).apply(graph)
            others(scope, place).apply(graph)
            passes.OutScaleForTrainingPass(scope, place).apply(graph)
        return graph

    graph, training = with_fake_ops(True), with_fake_ops(False).to_program()
    for sample in samples * 30:  # until the moving averages have settled
        executor.run(training, {"x": sample}, [fetch.name for fetch in fetches])
    weight_type = types.get("weight_quantize_type", "abs_max")
    steps = {
        "scales": passes.OutScaleForInferencePass(scope),
        "freeze": passes.QuantizationFreezePass(scope, place, weight_quantize_type=weight_type),
        "int8": passes.ConvertToInt8Pass(scope, place),
        "weights": passes.QuantWeightPass(scope, place),
    }

    def save(folder):
        saved = graph.to_program()
        x, *outputs = map(saved.global_block().var, ["x", *(fetch.name for fetch in fetches)])
        static.save_inference_model(str(folder / "inference"), x, outputs, executor, program=saved)

    for step in finish:
        if step == "int8":
            save(folder / "float")
        steps[step].apply(graph)
    save(folder)
    return folder / "float" if "int8" in finish else None


def weights_only(network, samples, folder, kept="quantized_model", **options):
    _, source = static_source(network, samples, folder)
    passes.WeightQuantization(source, **FILES).quantize_weight_to_int(
        source,
        *FILES.values(),
        ["conv2d", "depthwise_conv2d", "mul"],
        generate_test_model=True,
        **options,
    )
    for name in FILES.values():
        shutil.copy(folder / "float" / kept / name, folder)
    return folder / "float" / "test_model"


def observe(network, samples):
    for sample in samples:
        network(paddle.to_tensor(sample))


def imperative_aware(network, samples, folder, **options):
    quantizer = quantization.ImperativeQuantAware(**options)
    quantizer.quantize(network)
    observe(network, samples)
    network.eval()
    quantizer.save_quantized_model(network, str(folder / "inference"), spec(samples))


def imperative_post_training(network, samples, folder, activations, weights):
    quantizer = quantization.ImperativePTQ(quantization.PTQConfig(activations(), weights()))
    network = quantizer.quantize(network, inplace=True)
    network.eval()
    observe(network, samples)
    quantizer.save_quantized_model(network, str(folder / "inference"), spec(samples))


def configured(network, samples, folder, method, observer, convert=True, **options):
    if method is quantization.PTQ:
        network.eval()
    quantizer = method(quantization.QuantConfig(activation=observer(), weight=observer()))
    network = quantizer.quantize(network, inplace=True)
    observe(network, samples)
    if convert:
        network = quantizer.convert(network, inplace=True, **options)
    export(network, samples, folder)


AWARE = partial(
    configured,
    method=quantization.QAT,
    observer=quanters.FakeQuanterWithAbsMaxObserver,
)
OBSERVED = partial(configured, method=quantization.PTQ, observer=observers.AbsmaxObserver)
CHANNELS = {"weight_quantize_type": "channel_wise_abs_max"}
AVERAGE = {"activation_quantize_type": "moving_average_abs_max"}

# These work on layers, in either version of Paddle.
DYNAMIC = {
    "qat": AWARE,
    "qat_unconverted": partial(AWARE, convert=False),
    "ptq": OBSERVED,
    "ptq_real_weights": partial(OBSERVED, remain_weight=True),
    "imperative_qat": imperative_aware,
    "imperative_qat_channels": partial(imperative_aware, **CHANNELS),
    "imperative_qat_onnx": partial(imperative_aware, onnx_format=True, **CHANNELS),
    "imperative_ptq": partial(
        imperative_post_training,
        activations=quantization.AbsmaxQuantizer,
        weights=quantization.PerChannelAbsmaxQuantizer,
    ),
    "imperative_ptq_hist": partial(
        imperative_post_training,
        activations=quantization.HistQuantizer,
        weights=quantization.AbsmaxQuantizer,
    ),
}

# These work on legacy programs.
STATIC = {
    "static_qat_unfrozen": partial(static_aware, **AVERAGE, **CHANNELS),
    "static_qat": partial(static_aware, finish=["scales", "freeze"]),
    "static_qat_channels": partial(static_aware, finish=["freeze"], **AVERAGE, **CHANNELS),
    "static_qat_range": partial(
        static_aware, finish=["freeze"], activation_quantize_type="range_abs_max", window_size=4
    ),
    "static_qat_int8": partial(static_aware, finish=["freeze", "int8"], **AVERAGE),
    "static_qat_onnx": partial(
        static_aware, linear=True, finish=["weights"], **AVERAGE, **CHANNELS
    ),
    "weights_int8": weights_only,
    "weights_int16": partial(weights_only, weight_bits=16),
    "weights_abs_max": partial(weights_only, weight_quantize_type="abs_max"),
    "weights_rounded": partial(weights_only, kept="test_model"),
}
for suffix, onnx_format in (("", False), ("_onnx", True)):
    variants = {
        "": {},
        "_tensor": {"weight_quantize_type": "abs_max"},
        "_average": AVERAGE,
        "_measured": {"activation_quantize_type": "abs_max"},
        "_full": {"is_full_quantize": True},
        "_4_bits": {"weight_bits": 4, "activation_bits": 4},
        "_corrected": {"bias_correction": True, "optimize_model": True},
        "_unfrozen": {"freeze_model": False},
        **{f"_{algo}": {"algo": algo} for algo in ("KL", "hist", "avg", "mse", "emd", "ptf")},
        "_min_max": {"algo": "min_max"},
        **{f"_{name}": {"deploy_backend": name} for name in ("tensorrt", "mkldnn", "arm")},
    }
    for name, options in variants.items():
        quantize = partial(post_training, onnx_format=onnx_format, **options)
        STATIC[f"static_ptq{suffix}{name}"] = quantize
