"""The models that Paddle Inference saves after its own passes have fused their ops."""

from functools import partial

from model_cases import program_file, weights_file
from model_worker import IS_PIR
from paddle import inference
from quantizers import export


def optimized(network, samples, folder, onednn):
    source = folder / "float"
    export(network, samples, source)
    config = inference.Config(str(program_file(source)), str(weights_file(source)))
    config.disable_glog_info()
    if onednn:
        config.enable_mkldnn()
    else:
        config.disable_mkldnn()
    if IS_PIR:
        config.set_optimization_level(3)
    else:
        config.delete_pass("self_attention_fuse_pass")  # it crashes without AVX-512
    config.set_optim_cache_dir(str(folder))
    config.enable_save_optim_model(True)
    inference.create_predictor(config)
    for file in list(folder.glob("_optimized.*")):
        file.rename(file.with_stem("inference"))
    return source


OPTIMIZED = {
    "optimized": partial(optimized, onednn=False),
    "optimized_onednn": partial(optimized, onednn=True),
}
