"""pictures_test.py SCULL: what a picture has become when it reaches the model."""

import sys
import unittest

import numpy as np
from command import CELSIUS, CommandTest, scull

try:
    from PIL import Image, ImageOps
except ImportError:
    print("skipped: this Python has no Pillow")
    sys.exit(77)

PIXELS = np.random.default_rng(0).integers(0, 256, (40, 60, 3), np.uint8)


class Pictures(CommandTest):
    def fed(self, picture, *flags, dims="-1, 3, -1, -1", settings=None, name="picture.png", **save):
        """Height, width and channels, from a model that returns its input."""
        program = CELSIUS.read_text().replace("dims: -1", f"dims: [{dims}]")
        (self.folder / "model.pbtxt").write_text(
            program.replace("1.8", "1").replace("f: 32", "f: 0")
        )
        if settings:
            (self.folder / "inference.yml").write_text(settings, "utf-8")
        picture.save(self.folder / name, **save)
        done = scull("run", self.folder, "-i", self.folder / name, "-o", self.folder, *flags)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.said = done.stderr
        return np.load(self.folder / "output_0.npy")[0].transpose(1, 2, 0)

    def test_options(self):
        flags = ["--channel-order", "bgr", "--mean", "0.1,0.2,0.3", "--std", "0.5"]
        want = (PIXELS[..., ::-1] / 255 - [0.1, 0.2, 0.3]) / 0.5
        np.testing.assert_allclose(self.fed(Image.fromarray(PIXELS), *flags), want, atol=1e-6)
        self.assertIn("bgr", self.said)
        self.assertEqual(self.fed(Image.fromarray(PIXELS), "--size", "7,9").shape, (7, 9, 3))

    def test_options_as_people_type_them(self):
        flags = ["--channel-order", "BGR", "--pixel-scale", "2/255"]
        want = PIXELS[..., ::-1] / 255 * 2
        np.testing.assert_allclose(self.fed(Image.fromarray(PIXELS), *flags), want, atol=1e-6)
        self.fed(Image.fromarray(PIXELS), "--mean", "123, 117, 104")
        self.assertIn("add --pixel-scale 1", self.said)

    def test_a_detector_needs_only_the_picture(self):
        ends = "".join(
            f"""ops {{ type: "{op}" inputs {{ parameter: "X" arguments: "{source}" }}
                outputs {{ parameter: "Out" arguments: "{target}" }}
                attrs {{ name: "col" i: {i} }} }}
            """
            for i, name in enumerate(["im_shape", "image", "scale_factor"])
            for op, source, target in [("feed", "feed", name), ("fetch", name, "fetch")]
        )
        model, picture = self.folder / "model.pbtxt", self.folder / "picture.png"
        feed = 'vars { name: "feed" type { type: FEED_MINIBATCH } persistable: true }'
        model.write_text(f"blocks {{ {feed} {ends} }}")
        Image.fromarray(PIXELS).save(picture)
        self.refuses("add -i image=FILE\n", "run", model)
        done = scull("run", model, "-i", picture, "--size", "20,120")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stdout, r"(?s)im_shape.*\[20, 120\].*scale_factor.*\[0.5, 2\]")

    def test_a_fixed_input_sets_size_and_channels(self):
        gray = PIXELS @ [0.299, 0.587, 0.114] / 255
        want = gray.reshape(20, 2, 30, 2, 1).mean(axis=(1, 3))  # what halving bilinearly comes to
        np.testing.assert_allclose(
            self.fed(Image.fromarray(PIXELS), dims="1, 1, 20, 30"), want, atol=1e-6
        )

    def test_every_kind_of_png(self):
        for mode in ["1", "L", "P", "LA", "RGBA"]:
            picture = Image.fromarray(PIXELS).convert(mode)
            want = np.asarray(picture.convert("RGB")) / 255
            np.testing.assert_allclose(self.fed(picture), want, atol=1e-6, err_msg=mode)
        np.testing.assert_allclose(self.fed(Image.new("RGBA", (2, 2), (0, 0, 0, 0))), 1)

    def test_a_photo_is_turned_upright(self):
        for orientation in range(1, 9):
            exif = Image.Exif()
            exif[0x112] = orientation
            got = self.fed(Image.fromarray(PIXELS), name="photo.jpg", exif=exif, subsampling=0)
            with Image.open(self.folder / "photo.jpg") as photo:
                want = np.asarray(ImageOps.exif_transpose(photo)) / 255
            np.testing.assert_allclose(got, want, atol=2 / 255, err_msg=str(orientation))

    def test_the_models_own_settings_are_the_default(self):
        settings = """PreProcess:
          transform_ops:
          - ResizeImage: {resize_short: 40}
          - CropImage: {size: 20}
          - NormalizeImage: {scale: 1./255., mean: [0.5, 0.5, 0.5], std: [1, 2, 4]}
          - ToCHWImage: null"""
        want = (PIXELS[10:30, 20:40] / 255 - 0.5) / [1, 2, 4]
        np.testing.assert_allclose(
            self.fed(Image.fromarray(PIXELS), settings=settings), want, atol=1e-6
        )
        self.assertIn("inference.yml", self.said)

    def test_the_settings_choose_the_interpolation(self):
        step = "ResizeImage: {size: [30, 20], interpolation: nearest}"
        got = self.fed(Image.fromarray(PIXELS), settings=f"PreProcess: {{transform_ops: [{step}]}}")
        np.testing.assert_array_equal(got, PIXELS[::2, ::2])

    def test_settings_as_people_save_them(self):
        for end in ["\n", "\r\n", "\r"]:
            lines = ["\ufeffPreProcess:", " transform_ops:", " - DecodeImage:", "    img_mode: bgr"]
            got = self.fed(Image.fromarray(PIXELS), settings=end.join(lines))
            np.testing.assert_array_equal(got, PIXELS[..., ::-1])

    def test_sizes_of_the_toolkits(self):
        ocr = "PreProcess: {transform_ops: [%s]}"
        for settings, size in [
            (ocr % "DetResizeForTest: {resize_long: 960}", (640, 1024)),
            (ocr % "DetResizeForTest: {limit_side_len: 960, limit_type: max}", (32, 64)),
            (ocr % "RecResizeImg: {image_shape: [3, 48, 320]}", (48, 320)),
            ("Preprocess: [{type: Resize, target_size: [80, 90], keep_ratio: true}]", (60, 90)),
            ("Preprocess: [{type: PadStride, stride: 32}, {type: Permute}]", (64, 64)),
        ]:
            self.assertEqual(self.fed(Image.fromarray(PIXELS), settings=settings).shape[:2], size)

    def test_settings_that_are_not_understood_are_said_to_be(self):
        self.fed(Image.fromarray(PIXELS), settings="Preprocess: [{type: WarpAffine}]")
        self.assertIn("is not applied: step WarpAffine", self.said)
        settings = "PreProcess: {transform_ops: [DecodeImage: {img_mode: BRG}]}"
        self.fed(Image.fromarray(PIXELS), settings=settings)
        self.assertIn("is not applied: img_mode is 'BRG'", self.said)

    def test_a_damaged_picture(self):
        for name in ["cut.png", "cut.jpg"]:
            path = self.folder / name
            Image.fromarray(PIXELS).save(path)
            path.write_bytes(path.read_bytes()[:900])
            self.refuses(name, "run", CELSIUS, "-i", path)


unittest.main()
