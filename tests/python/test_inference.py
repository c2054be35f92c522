"""One body of tests for Paddle Inference's interface, which Scull and real Paddle must both pass.

Under pytest it tests Scull. Run as a script it tests whatever `import paddle` gives, and it uses
unittest because Paddle's environments have no pytest. test_inference_on_scull.py runs it so.
"""

import shutil
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.testing import assert_array_equal

if __name__ == "__main__":
    import paddle
    from paddle import inference
else:
    paddle = None
    from scull import inference

IS_SCULL = inference.Config.__module__.startswith("scull")
IS_PADDLE2 = inference.get_version().startswith("version: 2")
FIXTURES = Path("tests/fixtures/inference")
DTYPES = ("float16", "float32", "float64", "int8", "uint8", "int32", "int64", "bool")


def inputs(rows=2):
    z = np.arange(rows * 3, dtype=np.float32).reshape(rows, 3)
    return {"z": z, "a": np.array([2, -3, 1 << 20]), "m": np.array([-1, 2, 3], np.float32)}


def formula(z, a, m):
    """What the model `mixed` computes. Every value is exact in float32."""
    linear = z @ np.array([[1, 2], [3, 4], [5, 6]], np.float32) + np.float32([0.5, -0.5])
    return [linear, a * a, np.maximum(m, 0), np.asarray(z.sum())]


def feed(predictor, arrays):
    for name, array in arrays.items():
        predictor.get_input_handle(name).copy_from_cpu(array)


def output_handles(predictor):
    return [predictor.get_output_handle(name) for name in predictor.get_output_names()]


def check(got, expected):
    for ours, theirs in zip(got, expected, strict=True):
        assert_array_equal(ours, theirs, strict=True)


def check_outputs(predictor, arrays):
    check([handle.copy_to_cpu() for handle in output_handles(predictor)], formula(**arrays))


def check_run(predictor, rows=2):
    feed(predictor, inputs(rows))
    predictor.run()
    check_outputs(predictor, inputs(rows))


def created(config):
    config.disable_glog_info()
    config.disable_mkldnn()
    return inference.create_predictor(config)


class EitherFormat:
    def files(self, model="mixed"):
        prefix = FIXTURES / self.FOLDER / model
        return f"{prefix}{self.SUFFIX}", f"{prefix}.pdiparams"

    def config(self):
        return inference.Config(*self.files())

    def predictor(self):
        return created(self.config())

    def test_names_are_the_files_and_in_its_order(self):
        predictor = self.predictor()
        self.assertEqual(predictor.get_input_names(), ["z", "a", "m"])
        self.assertEqual(predictor.get_output_names(), self.OUTPUTS)

    def test_handles_taken_before_the_first_run_follow_every_run(self):
        predictor = self.predictor()
        z, outputs = predictor.get_input_handle("z"), output_handles(predictor)
        self.assertEqual([z.shape(), outputs[0].shape(), outputs[0].lod()], [[0], [0], []])
        feed(predictor, inputs())
        for rows in (2, 5, 1):
            z.reshape((rows, 3))
            self.assertEqual(z.shape(), [rows, 3])
            z.copy_from_cpu(inputs(rows)["z"])
            self.assertIsNone(predictor.run())
            self.assertEqual([output.shape() for output in outputs], [[rows, 2], [3], [3], []])
            check([output.copy_to_cpu() for output in outputs], formula(**inputs(rows)))

    def test_the_array_decides_the_shape(self):
        predictor = self.predictor()
        predictor.get_input_handle("z").reshape([7, 9])
        check_run(predictor)

    def test_reshaping_after_the_copy(self):
        predictor = self.predictor()
        feed(predictor, inputs() | {"z": np.arange(9, dtype=np.float32)})
        predictor.get_input_handle("z").reshape(np.array([2, 3]))
        predictor.run()
        check_outputs(predictor, inputs(2))
        predictor.get_input_handle("z").reshape([400, 3])
        self.assertRaises((RuntimeError, ValueError), predictor.run)

    def test_arrays_of_every_layout(self):
        predictor = self.predictor()
        z = inputs()["z"]
        frozen = z.copy()
        frozen.flags.writeable = False
        strided = [z.repeat(2, 1)[:, ::2], z[::-1].copy()[::-1], np.asfortranarray(z)]
        for array in (*strided, z.astype(">f4"), frozen):
            feed(predictor, inputs() | {"z": array})
            predictor.run()
            check_outputs(predictor, inputs())

    def test_both_copies_are_copies(self):
        predictor, arrays = self.predictor(), inputs()
        feed(predictor, arrays)
        arrays["z"][:] = 99
        predictor.get_input_handle("z").copy_to_cpu()[:] = 98
        predictor.run()
        kept = [output.copy_to_cpu() for output in output_handles(predictor)]
        output_handles(predictor)[0].copy_to_cpu()[:] = 97
        check_outputs(predictor, inputs())
        check_run(predictor, 1)
        check(kept, formula(**inputs()))

    def test_inputs_last_from_run_to_run(self):
        predictor = self.predictor()
        check_run(predictor)
        feed(predictor, {"z": inputs(4)["z"]})
        predictor.run()
        check_outputs(predictor, inputs(4))

    def test_every_dtype_goes_in_and_comes_out(self):
        program, _ = self.files("casts")
        predictor = created(inference.Config(program, ""))
        values = np.array([0, 1, 7])
        feed(predictor, {dtype: values.astype(dtype) for dtype in DTYPES})
        predictor.run()
        for index, output in enumerate(output_handles(predictor)):
            source, target = DTYPES[index], DTYPES[index - 1]
            self.assertEqual(predictor.get_input_handle(source).type().name, source.upper())
            self.assertEqual(output.type(), getattr(inference.DataType, target.upper()))
            check([output.copy_to_cpu()], [values.astype(source).astype(target)])

    def test_clones_and_pools_serve_threads(self):
        config = self.config()
        config.disable_glog_info()
        config.disable_mkldnn()
        pool = inference.PredictorPool(config, 3)
        retrieve = pool.retrive if IS_PADDLE2 else pool.retrieve
        self.assertIs(retrieve(1), retrieve(1))
        self.assertRaises(ValueError, retrieve, 3)
        self.assertRaises(ValueError, inference.PredictorPool, self.config(), 0)
        first = self.predictor()
        predictors = [retrieve(0), retrieve(1), retrieve(2), first, first.clone()]
        for rows, predictor in enumerate(predictors, 1):
            feed(predictor, inputs(rows))
        with ThreadPoolExecutor(len(predictors)) as threads:
            list(threads.map(lambda one: [one.run() for _ in range(20)], predictors))
        for rows, predictor in enumerate(predictors, 1):
            check_outputs(predictor, inputs(rows))

    def test_running_after_giving_memory_back(self):
        predictor = self.predictor()
        check_run(predictor, 50)
        self.assertEqual(predictor.try_shrink_memory(), 0)
        check_run(predictor, 3)
        predictor.clear_intermediate_tensor()
        check_run(predictor, 4)

    def test_naming_the_files(self):
        program, params = self.files()
        together, apart = inference.Config(), inference.Config()
        together.set_model(program, params)
        apart.set_prog_file(program)
        apart.set_params_file(params)
        for config in (inference.Config(together), together, apart):
            named = config.model_dir(), config.prog_file(), config.params_file()
            self.assertEqual(named, ("", program, params))
            self.assertFalse(config.model_from_memory())
            self.assertIn(program, config.summary())
            check_run(created(config))

    def test_paths_as_bytes(self):
        config = inference.Config(*(path.encode() for path in self.files()))
        self.assertEqual((config.prog_file(), config.params_file()), self.files())
        check_run(created(config))

    def test_a_folder_and_a_prefix(self):
        if self.SUFFIX == ".pdmodel" and not IS_SCULL:
            self.skipTest("Paddle takes a prefix only for PIR")
        config = inference.Config(str(FIXTURES / self.FOLDER), "mixed")
        self.assertEqual((config.prog_file(), config.params_file()), self.files())
        check_run(created(config))

    def test_threads_and_the_cpu(self):
        config = self.config()
        self.assertEqual(config.cpu_math_library_num_threads(), 1)
        config.set_cpu_math_library_num_threads(10)
        copied = inference.Config(config)
        config.set_cpu_math_library_num_threads(0)
        self.assertEqual(copied.cpu_math_library_num_threads(), 10)
        copied.enable_use_gpu(100, 0, inference.PrecisionType.Half)
        copied.disable_gpu()
        self.assertFalse(copied.use_gpu())
        check_run(created(copied))
        check_run(created(config))

    def test_hints_are_read_back(self):
        config = self.config()
        for on in (False, True, False):
            config.switch_ir_optim(on)
            config.switch_specify_input_names(on)
            config.enable_mkldnn() if on else config.disable_mkldnn()
            got = config.ir_optim(), config.specify_input_name(), config.mkldnn_enabled()
            self.assertEqual(got, (on, on, on))
        self.assertFalse(config.glog_info_disabled())
        config.pass_builder().set_passes(["a", "c"])
        config.pass_builder().insert_pass(1, "b")
        config.pass_builder().delete_pass("a")
        self.assertEqual(config.pass_builder().all_passes(), ["b", "c"])
        config.disable_glog_info()
        self.assertTrue(config.glog_info_disabled())

    @unittest.skipIf(IS_PADDLE2, "Paddle 2.6 crashes")
    def test_running_a_list(self):
        predictor = self.predictor()
        tensors = {n: paddle.to_tensor(x) if paddle else x for n, x in inputs().items()}
        outputs = predictor.run(list(tensors.values()))
        check([output.numpy() if paddle else output for output in outputs], formula(**inputs()))
        check_outputs(predictor, inputs())
        self.assertRaises(ValueError, predictor.run, [tensors["z"]])
        if paddle:
            self.assertEqual([output.name for output in outputs], self.OUTPUTS)
            for name, tensor in tensors.items():
                tensor.name = name
            outputs = predictor.run([tensors[name] for name in "maz"])
            check([output.numpy() for output in outputs], formula(**inputs()))

    def test_sharing_data(self):
        predictor, z = self.predictor(), inputs(4)["z"]
        feed(predictor, inputs())
        shared = paddle.to_tensor(z) if paddle else z
        predictor.get_input_handle("z").share_external_data(shared)
        predictor.run()
        check_outputs(predictor, inputs(4))

    def test_mistakes(self):
        predictor = self.predictor()
        z, output = predictor.get_input_handle("z"), output_handles(predictor)[0]
        self.assertRaisesRegex(RuntimeError, "nope", predictor.get_input_handle, "nope")
        self.assertRaisesRegex(RuntimeError, "nope", predictor.get_output_handle, "nope")
        self.assertRaises(RuntimeError, output.copy_to_cpu)
        self.assertRaises(RuntimeError, z.copy_to_cpu)
        self.assertRaises(RuntimeError, output.reshape, [1])
        self.assertRaises(RuntimeError, output.copy_from_cpu, inputs()["z"])
        self.assertRaises(TypeError, z.copy_from_cpu, [[1.0, 2.0, 3.0]])
        self.assertRaises((RuntimeError, ValueError), self.predictor().run)
        for wrong in (np.ones((2, 4), np.float32), np.ones((2, 3), np.float64)):
            predictor = self.predictor()
            feed(predictor, inputs() | {"z": wrong})
            self.assertRaises(ValueError, predictor.run)
        with self.assertRaisesRegex(RuntimeError, "absent"):
            created(inference.Config(f"absent{self.SUFFIX}", "absent.pdiparams"))
        with self.assertRaisesRegex(RuntimeError, "XPU"):
            self.config().enable_xpu()

    def test_a_model_in_memory(self):
        if self.SUFFIX == ".json" and not IS_SCULL:
            self.skipTest("Paddle crashes on PIR in memory")
        program, params = (Path(path).read_bytes() for path in self.files())
        config = inference.Config()
        config.set_model_buffer(program + b"ignored", len(program), params, len(params))
        self.assertTrue(config.model_from_memory())
        check_run(created(config))


class TestLegacy(EitherFormat, unittest.TestCase):
    FOLDER, SUFFIX = "legacy", ".pdmodel"
    OUTPUTS = [f"save_infer_model/scale_{index}.tmp_0" for index in range(4)]

    def test_sequence_offsets(self):
        predictor = self.predictor()
        m = predictor.get_input_handle("m")
        m.set_lod([[0, 1, 3]])
        feed(predictor, inputs())
        predictor.run()
        self.assertEqual(m.lod(), [[0, 1, 3]])
        offsets = [output.lod() for output in output_handles(predictor)]
        self.assertEqual(offsets, [[], [], [[0, 1, 3]], []])

    def test_a_folder_with_a_file_for_each_weight(self):
        weights = Path(self.files()[1]).read_bytes()
        with tempfile.TemporaryDirectory() as folder:
            shutil.copy(self.files()[0], f"{folder}/__model__")
            # The bias comes first, and ends with its two values.
            end = weights.index(np.float32([0.5, -0.5]).tobytes()) + 8
            Path(folder, "linear_0.b_0").write_bytes(weights[:end])
            Path(folder, "linear_0.w_0").write_bytes(weights[end:])
            config = inference.Config(folder)
            self.assertEqual((config.model_dir(), config.prog_file()), (folder, ""))
            check_run(created(config))


@unittest.skipIf(IS_PADDLE2, "Paddle 2 reads no PIR")
class TestPir(EitherFormat, unittest.TestCase):
    FOLDER, SUFFIX = "pir", ".json"
    OUTPUTS = [f"fetch_name_{index}" for index in range(4)]

    def test_a_model_without_weights_needs_no_file_of_them(self):
        predictor = created(inference.Config(*self.files("casts")))
        feed(predictor, {dtype: np.ones(2, dtype) for dtype in DTYPES})
        predictor.run()
        check([output_handles(predictor)[1].copy_to_cpu()], [np.ones(2, DTYPES[0])])


class TestModule(unittest.TestCase):
    def test_enumerations(self):
        for kind, names in (
            (inference.DataType, "FLOAT32 INT64 INT32 UINT8 INT8 FLOAT16 BOOL FLOAT64"),
            (inference.PrecisionType, "Float32 Int8 Half Bfloat16"),
            (inference.PlaceType, "CPU GPU XPU"),
        ):
            for number, name in enumerate(names.split()):
                member = getattr(kind, name)
                self.assertEqual((int(member), bool(member)), (number, True))
                self.assertEqual(
                    [text.split(".")[-1] for text in (str(member), f"{member}")], [name] * 2
                )
        self.assertEqual(inference.Config.Precision.Half, inference.PrecisionType.Half)
        sizes = [inference.get_num_bytes_of_data_type(inference.DataType(i)) for i in range(4)]
        self.assertEqual(sizes, [4, 8, 4, 1])

    def test_versions(self):
        self.assertRegex(inference.get_version(), r"^version: \d+\.\d+\.\d+\ncommit: ")
        self.assertEqual(inference.get_trt_compile_version(), (0, 0, 0))
        self.assertEqual(inference.get_trt_runtime_version(), (0, 0, 0))


if __name__ == "__main__":
    unittest.main()
