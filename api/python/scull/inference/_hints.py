"""The settings that tune Paddle's own engines. None of them changes what Scull computes.

A setting that Paddle lets its caller read back is remembered, and any other is dropped.
"""

from collections.abc import Callable, Iterable
from types import SimpleNamespace
from typing import Any

from ._types import PrecisionType

Method = Callable[..., Any]


def _dropped(self: "Hints", *_arguments: object, **_options: object) -> None:
    """A hint, which has no effect on Scull."""


def _turns(name: str, on: bool = True) -> Method:
    def turn(self: "Hints", *_arguments: object, **_options: object) -> None:
        """A hint, which has no effect on Scull."""
        self._hints[name] = on

    return turn


def _switches(name: str) -> Method:
    def switch(self: "Hints", x: bool = True) -> None:
        """A hint, which has no effect on Scull."""
        self._hints[name] = bool(x)

    return switch


def _reports(name: str, default: object = False) -> Method:
    return lambda self: self._hints.get(name, default)


class XpuConfig(SimpleNamespace):
    """Takes any setting. Scull has no XPU to use it on."""


class PassBuilder:
    """A list of the names of passes. Scull runs its own, whatever this holds."""

    def __init__(self, passes: Iterable[str] = ()) -> None:
        self._passes = list(passes)
        self._analysis_passes: list[str] = []

    def set_passes(self, passes: Iterable[str]) -> None:
        self._passes = list(passes)

    def append_pass(self, name: str) -> None:
        self._passes.append(name)

    def insert_pass(self, index: int, name: str) -> None:
        self._passes.insert(index, name)

    def delete_pass(self, name: str) -> None:
        self._passes = [other for other in self._passes if other != name]

    def all_passes(self) -> list[str]:
        return list(self._passes)

    def append_analysis_pass(self, name: str) -> None:
        self._analysis_passes.append(name)

    def analysis_passes(self) -> list[str]:
        return list(self._analysis_passes)

    def debug_string(self) -> str:
        return "\n".join(self._passes)

    def turn_on_debug(self) -> None:
        """Has no effect."""


class Hints:
    """The part of `Config` that has no effect."""

    def __init__(self) -> None:
        self._hints: dict[str, object] = {}
        self._pass_builder = PassBuilder()

    # Passes and executors.

    def pass_builder(self) -> PassBuilder:
        return self._pass_builder

    def delete_pass(self, name: str) -> None:
        self._pass_builder.delete_pass(name)

    switch_ir_optim = _switches("ir_optim")
    ir_optim = _reports("ir_optim", True)
    enable_new_ir = _switches("new_ir")
    new_ir_enabled = _reports("new_ir")
    switch_use_feed_fetch_ops = _switches("feed_fetch_ops")
    use_feed_fetch_ops_enabled = _reports("feed_fetch_ops")
    switch_specify_input_names = _switches("specify_input_names")
    specify_input_name = _reports("specify_input_names")
    enable_new_executor = enable_cinn = enable_custom_passes = set_optimization_level = _dropped
    enable_save_optim_model = use_optimized_model = set_optim_cache_dir = _dropped
    enable_memory_optim = _dropped  # Scull always reuses memory

    # Logs.

    disable_glog_info = _turns("glog_info_disabled")
    glog_info_disabled = _reports("glog_info_disabled")
    switch_ir_debug = enable_profile = _dropped

    # oneDNN, under both of its names.

    enable_onednn = enable_mkldnn = _turns("onednn")
    disable_onednn = disable_mkldnn = _turns("onednn", False)
    onednn_enabled = mkldnn_enabled = _reports("onednn", True)
    enable_onednn_int8 = enable_mkldnn_int8 = _turns("onednn_int8")
    onednn_int8_enabled = mkldnn_int8_enabled = _reports("onednn_int8")
    enable_onednn_bfloat16 = enable_mkldnn_bfloat16 = set_bfloat16_op = _dropped
    set_onednn_cache_capacity = set_mkldnn_cache_capacity = _dropped
    set_onednn_op = set_mkldnn_op = _dropped
    disable_onednn_fc_passes = disable_mkldnn_fc_passes = _dropped

    # Other engines that Paddle hands a model to.

    enable_onnxruntime = _turns("onnxruntime")
    disable_onnxruntime = _turns("onnxruntime", False)
    onnxruntime_enabled = _reports("onnxruntime")
    enable_ort_optimization = _dropped
    enable_openvino_engine = _turns("openvino")
    openvino_engine_enabled = _reports("openvino")
    enable_lite_engine = _turns("lite")
    lite_engine_enabled = _reports("lite")

    # Tuning for devices. `Config` has the calls that choose one.

    exp_enable_mixed_precision_ops = exp_disable_mixed_precision_ops = _dropped
    enable_low_precision_io = exp_enable_use_cutlass = exp_sparse_conv_using_buffer = _dropped
    set_xpu_config = set_ipu_config = set_ipu_custom_info = load_ipu_config = _dropped
    fraction_of_gpu_memory_for_pool = _reports("gpu_pool_fraction", 0.0)
    memory_pool_init_size_mb = _reports("gpu_pool_mb", 100)
    use_xpu = _reports("xpu")
    use_opencl = _reports("opencl")
    xpu_device_id = _reports("xpu_device_id", 0)

    def set_xpu_device_id(self, device_id: int = 0) -> None:
        self._hints["xpu_device_id"] = device_id

    def xpu_config(self) -> XpuConfig:
        return XpuConfig()

    # TensorRT.

    def enable_tensorrt_engine(
        self,
        workspace_size: int = 1 << 30,
        max_batch_size: int = 1,
        min_subgraph_size: int = 3,
        precision_mode: PrecisionType = PrecisionType.Float32,
        use_static: bool = False,
        use_calib_mode: bool = True,
        use_cuda_graph: bool = False,
    ) -> None:
        self._hints |= {"tensorrt": True, "tensorrt_precision": precision_mode}

    def collect_shape_range_info(self, path: str) -> None:
        """Writes no file: Scull takes any shape without being told."""
        self._hints |= {"shape_range_collected": True, "shape_range_path": path}

    def enable_tuned_tensorrt_dynamic_shape(
        self, shape_range_info_path: str = "", allow_build_at_runtime: bool = True
    ) -> None:
        self._hints |= {
            "tensorrt_tuned": True,
            "shape_range_path": shape_range_info_path,
            "tensorrt_build_at_runtime": allow_build_at_runtime,
        }

    def set_tensorrt_optimization_level(self, level: int) -> None:
        self._hints["tensorrt_level"] = level

    tensorrt_engine_enabled = _reports("tensorrt")
    tensorrt_precision_mode = _reports("tensorrt_precision", PrecisionType.Float32)
    shape_range_info_collected = _reports("shape_range_collected")
    shape_range_info_path = _reports("shape_range_path", "")
    tuned_tensorrt_dynamic_shape = _reports("tensorrt_tuned")
    trt_allow_build_at_runtime = _reports("tensorrt_build_at_runtime")
    tensorrt_optimization_level = _reports("tensorrt_level", 3)
    set_trt_dynamic_shape_info = _turns("tensorrt_dynamic_shape")
    tensorrt_dynamic_shape_enabled = _reports("tensorrt_dynamic_shape")
    enable_tensorrt_dla = _turns("tensorrt_dla")
    tensorrt_dla_enabled = _reports("tensorrt_dla")
    enable_tensorrt_explicit_quantization = _turns("tensorrt_quantization")
    tensorrt_explicit_quantization_enabled = _reports("tensorrt_quantization")
    enable_tensorrt_inspector = _turns("tensorrt_inspector")
    tensorrt_inspector_enabled = _reports("tensorrt_inspector")
    enable_tensorrt_varseqlen = _turns("tensorrt_varseqlen")
    tensorrt_varseqlen_enabled = _reports("tensorrt_varseqlen")
    enable_tensorrt_memory_optim = mark_trt_engine_outputs = exp_disable_tensorrt_ops = _dropped
    exp_disable_tensorrt_subgraph = exp_disable_tensorrt_dynamic_shape_ops = _dropped
    exp_specify_tensorrt_subgraph_precision = _dropped
