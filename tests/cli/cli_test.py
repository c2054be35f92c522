"""cli_test.py SCULL: the command's contracts, as a script that calls it would rely on them."""

import json
import os
import shutil
import unittest
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from command import CELSIUS, DIGITS, CommandTest, scull


class CommandLine(CommandTest):
    def edited(self, old, new):
        path = self.folder / "edited.pbtxt"
        path.write_text(CELSIUS.read_text().replace(old, new))
        return path

    def test_a_model_is_a_folder_a_file_or_a_prefix(self):
        for model in ["model", "model/inference.pdmodel", "model/inference"]:
            out = self.folder / model / "out"
            summary = self.succeeds("run", "-i", DIGITS / "images.npy", DIGITS / model, "-o", out)
            self.assertIn("float32[10, 10]", summary)
            want = np.load(DIGITS / "probabilities.npy")
            np.testing.assert_allclose(np.load(out / "output_0.npy"), want, rtol=1e-3)

    def test_a_seed_repeats_random_ops(self):
        def throws(*flags):
            self.succeeds("run", "tests/fixtures/dice.pbtxt", "-o", self.folder, *flags)
            return np.load(self.folder / "output_0.npy").tolist()

        self.assertEqual(throws("--seed", 0), throws("--seed", 0))
        self.assertNotEqual(throws("--seed", 0), throws("--seed", 2**64 - 1))
        self.assertNotEqual(throws(), throws())
        self.assertEqual(scull("run", CELSIUS, "--seed", -1).returncode, 2)

    def test_sparse_tensors_get_one_refusal(self):
        for op in ["sparse_to_dense", "pd_op.sin_coo_sp"]:
            self.refuses("Scull has no sparse tensors", "run", self.edited('"scale"', f'"{op}"'))
        self.refuses("a plug-in could supply", "run", self.edited('"scale"', '"pd_op.spin"'))

    def test_npy_is_read_as_numpy_writes_it(self):
        images = np.load(DIGITS / "images.npy")
        want = self.succeeds("run", DIGITS / "model", "-i", DIGITS / "images.npy")
        for version in [(1, 0), (2, 0), (3, 0)]:
            for array in [np.asfortranarray(images), images.astype(">f4")]:
                with open(self.folder / "x.npy", "wb") as file:
                    np.lib.format.write_array(file, array, version)
                self.assertEqual(self.succeeds("run", DIGITS / "model", "-i", file.name), want)

    def test_a_path_may_hold_an_equals_sign(self):
        path = self.save(np.float32([100]), "t=100.npy")
        for argument in [path, f"celsius={path}"]:
            self.assertIn("[212]", self.succeeds("run", CELSIUS, "-i", argument))

    def test_bad_models_and_inputs_give_status_1_and_one_message(self):
        good = self.save(np.float32([1, 2]))
        self.refuses("no such model", "run", "no such model")
        self.refuses("add -i celsius=FILE", "run", CELSIUS)
        (self.folder / "a.svg").write_text("<svg/>")
        self.refuses("not a .npy or .npz file, nor", "run", CELSIUS, "-i", self.folder / "a.svg")
        self.refuses("did you mean 'celsius'?", "run", CELSIUS, "-i", f"celcius={good}")
        self.refuses("must be float32", "run", CELSIUS, "-i", self.save(np.ones(2, int), "i8.npy"))
        self.refuses("must have 1 axes", "run", CELSIUS, "-i", DIGITS / "images.npy")
        self.refuses("last offset", "run", CELSIUS, "-i", good, "--lod", "0,5")
        self.refuses("device 'abacus'", "run", CELSIUS, "-i", good, "--device", "abacus")
        self.refuses("did you mean 'conv2d'?", "ops", "covn2d")
        self.refuses("depthwise_conv2d", "ops", "conv")
        self.refuses("elementwise_mul", "ops", "pd_op.multiply")

    def test_the_lod_of_an_output_is_shown_and_written(self):
        command = "run", CELSIUS, "-i", self.save(np.ones(20, np.float32)), "-o", self.folder
        ones = ",".join(map(str, range(21)))
        shown = self.succeeds(*command, "--lod", "0,5,20", "--lod", ones)
        self.assertEqual([path.name for path in self.folder.glob("output_*")], ["output_0.npy"])
        self.succeeds(*command, "--write-lod", "--lod", "0,5,20", "--lod", ones)
        self.assertIn("LoD 0,5,20 0,1,2,3,4,5,...,15,16,17,18,19,20", shown)
        self.assertEqual((self.folder / "output_0.lod").read_text(), f"0,5,20\n{ones}\n")
        self.assertNotIn("LoD", self.succeeds(*command, "--write-lod"))
        self.assertFalse((self.folder / "output_0.lod").exists())

    def test_bad_usage_gives_status_2(self):
        for text, *arguments in [
            ["Subcommands"],
            ["'rnu' is not a command", "rnu"],
            ["MODEL is required", "run"],
            ["--frobnicate", "run", CELSIUS, "--frobnicate"],
            ["-i x=page.png", "run", CELSIUS, "photo.jpg"],
            ["many", "run", CELSIUS, "--threads", "many"],
            ["'cuda:x' is not a device", "run", CELSIUS, "--device", "cuda:x"],
            ["write cuda", "inspect", CELSIUS, "--device", "GPU"],
            ["'1,a'", "bench", CELSIUS, "--shape", "1,a"],
            ["for pictures", "run", CELSIUS, "-i", DIGITS / "images.npy", "--mean", "0.5"],
        ]:
            done = scull(*arguments)
            self.assertEqual((done.returncode, done.stdout), (2, ""), arguments)
            self.assertIn(text.lower(), done.stderr.lower())
        self.assertIn("Example", self.succeeds("run", "--help"))

    def test_bench(self):
        trace = self.folder / "trace.json"
        arguments = ["bench", DIGITS / "model", "--runs", 3, "--shape", "2,1,8,8"]
        figures = json.loads(self.succeeds(*arguments, "--json", "--trace", trace))
        for name in ["first_result_ms", "median_ms", "peak_rss_mib", "gflop"]:
            self.assertGreater(figures[name], 0)
        self.assertIn("fetch", [event["name"] for event in json.loads(trace.read_text())])
        self.assertIn("GFLOP/s", self.succeeds(*arguments, "--profile"))

    def test_inspect_needs_no_weights(self):
        program = self.folder / "inference.pdmodel"
        program.write_bytes((DIGITS / "model/inference.pdmodel").read_bytes())
        report = json.loads(self.succeeds("inspect", program, "--json"))
        self.assertEqual(report["inputs"][0]["shape"], [-1, 1, 8, 8])
        self.assertEqual((len(report["outputs"]), report["ops"]["softmax"]), (1, 1))
        self.assertEqual(report["missing_ops"], [])

    def test_inspect_says_why_ops_stay_plain(self):
        report = json.loads(self.succeeds("inspect", DIGITS / "model", "--optimized", "--json"))
        self.assertEqual((report["ops"]["_conv2d"], "conv2d" in report["ops"]), (2, False))
        self.assertNotIn("softmax", [op["type"] for op in report["plain_ops"]])
        program = self.edited("FP32", "FP64")
        printed = self.succeeds("inspect", program, "--optimized")
        self.assertIn("1  scale: there is no tuned kernel for float64", printed)

    def test_fused_ops_are_neither_missing_nor_left_to_the_cpu(self):
        model = "tests/fixtures/writers/optimized_onednn.convolutions"
        report = json.loads(self.succeeds("inspect", model, "--json"))
        self.assertIn("fused_conv2d", report["ops"])
        self.assertEqual((report["missing_ops"], report["cpu_fallback_ops"]), ([], []))
        self.assertIn("lowered", self.succeeds("ops", "fused_conv2d"))

    def test_names_from_a_file_stay_text(self):
        program = self.edited('type: "scale"', r'type: "a\"\\\n\033[2J字"')
        report = json.loads(self.succeeds("inspect", program, "--json"))
        self.assertEqual(report["missing_ops"], ['a"\\\n\033[2J字'])
        self.assertNotIn("\033", self.succeeds("inspect", program))
        self.refuses(r"\x1b[2J", "run", program)

    def test_inspect_lists_a_bare_weights_file(self):
        listed = json.loads(
            self.succeeds("inspect", DIGITS / "model/inference.pdiparams", "--json")
        )
        declared = json.loads(self.succeeds("inspect", DIGITS / "model", "--json"))
        self.assertEqual(
            (len(listed["tensors"]), listed["parameters"]), (12, declared["parameters"])
        )

    def test_convert_keeps_the_result_and_the_settings_and_spares_the_source(self):
        source = shutil.copytree(DIGITS / "model", self.folder / "source")
        (source / "inference.yml").write_text("Preprocess: []")
        self.refuses("own folder", "convert", source, source / ".", "--fp16")
        want = self.succeeds("run", source, "-i", DIGITS / "images.npy")
        for layout in ["safetensors", "combined", "separate"]:
            out = self.folder / layout
            self.succeeds("convert", source, out, "--weights", layout)
            self.assertEqual(self.succeeds("run", out, "-i", DIGITS / "images.npy"), want)
            self.assertEqual((out / "inference.yml").read_text(), "Preprocess: []")

    def test_narrow_weights_stay_narrow_and_keep_the_classes(self):
        want = np.load(DIGITS / "probabilities.npy")
        for flags in (["--int8"], ["--fp16"], ["--int8", "--fp16"]):
            out = self.folder / "".join(flags)
            self.succeeds("convert", DIGITS / "model", out, *flags)
            self.assertIn("_narrow_linear", self.succeeds("inspect", out, "--optimized"))
            self.succeeds("run", out, "-i", DIGITS / "images.npy", "-o", out)
            np.testing.assert_allclose(np.load(out / "output_0.npy"), want, atol=5e-3)

    def test_verify_names_the_first_op_that_differs(self):
        digits = ["verify", DIGITS / "model", "-i", DIGITS / "images.npy"]
        self.assertIn("agrees", self.succeeds(*digits))
        self.assertIn("agrees", self.succeeds(*digits, "--no-optimize", "--tolerance", 0))
        # The tuned kernels round differently from the first layer on. On ARM the plain convolution
        # fuses multiplying and adding too, so the norm that is folded into it differs first.
        first = "batch_norm" if os.environ.get("SCULL_PROCESSOR") == "aarch64" else "conv2d"
        message = f"The first op that differs is {first}, which writes '{first}_0."
        self.refuses(message, *digits, "--tolerance", 0)
        self.assertIn("agrees", self.succeeds("verify", "tests/fixtures/dice.pbtxt"))

    def test_graph(self):
        plain = self.succeeds("graph", DIGITS / "model")
        self.assertIn("batch_norm", plain)
        self.assertNotIn("batch_norm", self.succeeds("graph", DIGITS / "model", "--optimized"))
        self.assertEqual(self.succeeds("graph", CELSIUS).count("->"), 2)

    @unittest.skipIf(os.environ.get("SCULL_SYSTEM") == "windows", "Wine has no Graphviz")
    @unittest.skipUnless(shutil.which("dot"), "Graphviz is not installed")
    def test_names_stay_text_in_a_drawing(self):
        drawing = self.folder / "new" / '$(false) "x".svg'
        self.succeeds("graph", self.edited("fahrenheit", r"\"] \\N &lt;"), "-o", drawing)
        self.assertIn('"] \\N &lt;', list(ElementTree.parse(drawing).getroot().itertext()))

    def test_top_classes(self):
        labels = self.folder / "labels.txt"
        labels.write_text("\ufeff" + "".join(f"digit {i}\r\n" for i in range(10)), "utf-8")
        run = ["run", DIGITS / "model", "-i", DIGITS / "images.npy", "--labels", labels]
        rows = self.succeeds(*run, "--top", 1).splitlines()[1:]
        self.assertEqual([row[-7:] for row in rows], [f"digit {i}" for i in range(10)])
        labels.write_text("狗\n" * 10, "gbk")
        self.refuses("save it as UTF-8", *run)
        labels.write_text("just one")
        self.refuses("has 1 labels", *run)

    def test_ops(self):
        ops = json.loads(self.succeeds("ops", "--json"))
        self.assertIn("float32", ops["conv2d"]["kernels"]["cpu"])
        self.assertIsInstance(ops["conv2d"]["kernels"]["cuda"], list)
        self.assertIn("ScaleTensor", self.succeeds("ops", "scale"))
        self.assertIn("kernels/common/tensor/slice.cc", self.succeeds("ops", "slice"))
        for op in ops.values():
            for file in [op["declared_in"], *op["computed_in"]]:
                self.assertTrue(Path(file).is_file(), file)

    def test_the_op_reference_is_current(self):
        self.assertTrue(
            Path("docs/ops.md").read_text(encoding="utf-8") == self.succeeds("ops", "--markdown"),
            "run: scull ops --markdown > docs/ops.md",
        )


unittest.main()
