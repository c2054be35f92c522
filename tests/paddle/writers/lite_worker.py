"""Runs Paddle-Lite's converter, under Python 3.7: `FOLDER OPTIONS PROGRAM [WEIGHTS]`."""

import json
import sys

from paddlelite.lite import Opt


def convert(folder, options, program, weights=None):
    converter = Opt()
    if weights:
        converter.set_model_file(program)
        converter.set_param_file(weights)
    else:
        converter.set_model_dir(program)
    if options.get("fp16"):
        converter.enable_fp16()
    converter.set_valid_places(options["targets"])
    if "weights" in options:
        converter.set_quant_model(True)
        converter.set_quant_type(options["weights"])
    if "sparse" in options:
        converter.set_sparse_model(True)
        converter.set_sparse_threshold(options["sparse"])
    converter.set_model_type("protobuf" if options.get("protobuf") else "naive_buffer")
    converter.set_optimize_out(folder if options.get("protobuf") else folder + "/model")
    converter.run()


if __name__ == "__main__":
    convert(sys.argv[1], json.loads(sys.argv[2]), *sys.argv[3:])
