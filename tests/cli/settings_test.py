"""settings_test.py SCULL: pictures are prepared as a model's settings file says."""

import json
import sys
import unittest

import numpy as np
from command import SCULL, CommandTest, scull
from programs import echo

try:
    import toolkit_cases as cases
except ImportError:
    print("skipped: this Python has no Pillow")
    sys.exit(77)

PICTURE = cases.picture(40, 60)
PIXELS = np.asarray(PICTURE)
SEGMENTER = "Deploy: {transforms: [{type: Normalize}]}"


class Toolkits(CommandTest):
    def test_sizes_and_pixels_are_the_toolkits_own(self):
        """tests/paddle/check_pictures.py recorded what the toolkits make of each case."""
        recorded = np.load(cases.FIXTURE)
        self.assertEqual(list(recorded["names"]), list(cases.CASES))
        for i, name in enumerate(cases.CASES):
            size = cases.FIXTURE_SIZES[i % 2]
            with self.subTest(name):
                cases.picture(*size).save(path := self.folder / "picture.png")
                image, *others = cases.prepared_by_scull(SCULL, name, path, self.folder)
                self.assertEqual(list(image.shape), list(recorded["shapes"][i]))
                levels = abs(cases.sample(image) - recorded["samples"][i]) / cases.level(name)
                self.assertLess(levels.max(), 1.01)
                self.assertLess(levels.mean(), 0.1)
                if not np.isnan(implied := recorded["implied"][i]).any():
                    np.testing.assert_allclose(np.ravel(others), implied, rtol=1e-6)


class Files(CommandTest):
    def fed(self, files, *flags, dims=None):
        for name, text in files.items():
            (self.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        (self.folder / "model.pbtxt").write_text(echo("x", dims=dims))
        PICTURE.save(path := self.folder / "picture.png")
        done = scull("run", self.folder, "-i", path, "-o", self.folder, *flags)
        self.assertEqual(done.returncode, 0, done.stderr)
        for name in files:
            (self.folder / name).unlink()
        *self.warnings, self.note = done.stderr.splitlines()
        return np.load(self.folder / "output_0.npy")[0].transpose(1, 2, 0)

    def warned(self, *texts):
        self.assertEqual(len(self.warnings), len(texts), self.warnings)
        for text, warning in zip(texts, self.warnings, strict=True):
            self.assertRegex(warning, text)

    def test_every_name_and_place_of_the_steps(self):
        steps = [{"NormalizeImage": {"mean": [0.5] * 3, "std": [0.5] * 3}}]
        for name, text in [
            ("deploy.yaml", SEGMENTER),
            ("inference.yaml", SEGMENTER),
            ("config.json", json.dumps({"PreProcess": {"transform_ops": steps}, "labels": "🐈"})),
            ("infer_cfg.yml", SEGMENTER.replace(" ", "\xa0")),
            ("inference_cls.yaml", json.dumps({"PreProcess": {"transform_ops": steps}})),
            ("inference_rec.yaml", json.dumps({"RecPreProcess": {"transform_ops": steps}})),
            ("ResNet50.yaml", json.dumps({"Infer": {"transforms": steps}})),
            ("config.yml", json.dumps({"Eval": {"dataset": {"transforms": steps}}})),
        ]:
            np.testing.assert_allclose(self.fed({name: text}), PIXELS / 127.5 - 1, atol=1e-6)
            self.assertIn(f"after {name}", self.note)
            self.warned()

    def test_settings_as_people_save_them(self):
        lines = ["\ufeffPreProcess:", " transform_ops:", " - DecodeImage:", "    img_mode: bgr"]
        for end in ["\n", "\r\n", "\r"]:
            for encoding in ["utf-8", "utf-16-le"]:
                got = self.fed({"inference.yml": end.join(lines).encode(encoding)})
                np.testing.assert_array_equal(got, PIXELS[..., ::-1])

    def test_files_that_are_not_applied_are_named(self):
        other = "Preprocess: [{type: Permute}]"
        twin = json.dumps({"Deploy": {"transforms": [{"type": "Normalize"}]}}, indent="\t")
        files = {"inference.yml": SEGMENTER, "deploy.yaml": other, "model.yml": "Transforms: []"}
        self.fed(files | {"config.json": twin, "compose.yml": "services: {}"})
        self.warned("deploy.yaml' is not applied: inference.yml comes first", "model.yml.*no steps")

    def test_steps_and_keys_that_are_not_applied_are_named(self):
        text = """PreProcess:
          pad: 3
          transform_ops:
          - DecodeImage: {ignore_orientation: true, channel_first: false}
          - Sharpen: {by: 2}
          - CropImage: {size: 20, sise: 30}"""
        np.testing.assert_array_equal(self.fed({"inference.yml": text}), PIXELS[10:30, 20:40])
        self.warned("key ignore_orientation of", "step Sharpen in", "key sise of", "key pad of")

    def test_keys_that_paddlex_does_not_use_are_named(self):
        text = """Global: {model_name: PP-OCRv5_mobile_det}
PreProcess: {transform_ops: [DetResizeForTest: {limit_side_len: 736, limit_type: min}]}"""
        self.assertEqual(self.fed({"inference.yml": text}).shape, (32, 64, 3))
        self.warned("key limit_side_len", "key limit_type")

    def test_a_file_with_a_mistake_is_not_applied(self):
        for step, reason in [
            ("DecodeImage: {img_mode: BRG}", "img_mode is 'BRG'"),
            ("ResizeImage: {size: 22.5}", "size is '22.5'"),
            ("ResizeImage: {size: []}", "size is missing"),
            ("ResizeImage: 224", "'224' in place of keys"),
            ("ResizeImage: {size: 9, interpolation: random}", "interpolation is 'random'"),
            ("NormalizeImage: {mean: [a, b, c]}", "mean is 'a'"),
            ("NormalizeImage, NormalizeImage", "normalised twice"),
            ("{", "yaml"),
        ]:
            got = self.fed({"inference.yml": f"PreProcess: {{transform_ops: [{step}]}}"})
            np.testing.assert_allclose(got, PIXELS / 255, atol=1e-6)
            self.warned(f"inference.yml' is not applied: .*{reason}")

    def test_a_huge_size_is_refused(self):
        (self.folder / "model.pbtxt").write_text(echo("x"))
        (self.folder / "infer_cfg.yml").write_text("Preprocess: [{type: Pad, size: 900000}]")
        PICTURE.save(path := self.folder / "picture.png")
        self.refuses("cannot make a picture 900000 high", "run", self.folder, "-i", path)

    def test_options_override_the_settings(self):
        text = """Preprocess:
          - {type: Resize, target_size: 50, keep_ratio: false, interp: 0}
          - {type: NormalizeImage, mean: [1, 2, 3], std: [1, 2, 4], is_scale: false}
          - {type: PadStride, stride: 32}"""
        got = self.fed({"infer_cfg.yml": text}, "--size", "20,30", "--mean", "7")
        np.testing.assert_allclose(got, (PIXELS[::2, ::2] - 7.0) / [1, 2, 4])

    def test_the_input_settles_layout_and_gray(self):
        got = self.fed({"deploy.yaml": SEGMENTER}, dims=[1, -1, -1, 3]).transpose(2, 0, 1)
        np.testing.assert_allclose(got, PIXELS / 127.5 - 1, atol=1e-6)
        got = self.fed({"deploy.yaml": SEGMENTER}, dims=[1, 1, -1, -1])[..., 0]
        np.testing.assert_allclose((got + 1) * 127.5, PICTURE.convert("L"), atol=1.001)

    def test_the_input_settles_a_size_that_the_steps_leave_open(self):
        halved = PIXELS.reshape(20, 2, 30, 2, 3).mean(axis=(1, 3))
        got = self.fed({"deploy.yaml": SEGMENTER}, dims=[1, 3, 20, 30])
        np.testing.assert_allclose(got, halved / 127.5 - 1, atol=1e-6)
        cropped = "PreProcess: {transform_ops: [CropImage: {size: 8}]}"
        got = self.fed({"inference.yml": cropped}, dims=[1, 3, 20, 30])
        np.testing.assert_array_equal(got, PIXELS[16:24, 26:34])

    def test_paddledetection_before_version_2(self):
        text = """Preprocess:
          - {type: Resize, target_size: 16, max_size: 0, interp: 2, use_cv2: false}
          - {type: Normalize, mean: [1, 2, 3], std: [1, 2, 4], is_scale: false}
          - {type: Permute, to_bgr: true, channel_first: true}"""
        want = (np.asarray(PICTURE.resize((16, 16), 2)) - [1, 2, 3]) / [1, 2, 4]
        np.testing.assert_allclose(self.fed({"infer_cfg.yml": text}), want[..., ::-1])
        text = "Preprocess: [{type: Resize, target_size: 40, max_size: 64, image_shape: [64, 64]}]"
        want = np.pad(PIXELS, [(0, 24), (0, 4), (0, 0)])
        np.testing.assert_array_equal(self.fed({"infer_cfg.yml": text}), want)

    def test_matting(self):
        steps = "{type: LoadImages}, {type: LimitShort, max_short: 30}, {type: ResizeToIntMult%s}"
        got = self.fed({"deploy.yaml": f"Deploy: {{transforms: [{steps % ', mult_int: 8'}]}}"})
        self.assertEqual(got.shape, (24, 40, 3))
        np.testing.assert_array_equal(got, got.round())


unittest.main()
