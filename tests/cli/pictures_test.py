"""pictures_test.py SCULL: what a picture has become when it reaches the model."""

import io
import os
import struct
import sys
import unittest
import zlib
from pathlib import Path

import numpy as np
from command import CELSIUS, SCULL, CommandTest, scull
from programs import echo

try:
    from PIL import Image, ImageOps, PngImagePlugin
except ImportError:
    print("skipped: this Python has no Pillow")
    sys.exit(77)

IS_ON_PILLOW = Path(SCULL).with_name("read_picture.py").exists()
FORMATS = os.environ.get("SCULL_PICTURE_FORMATS", "png jpeg bmp webp tiff gif").split()
PIXELS = np.random.default_rng(0).integers(0, 256, (40, 60, 3), np.uint8)


def encoded(picture, kind, **options):
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def png(height, width, depth, colour_type, rows):
    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0)
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(b"".join(b"\0" + r for r in rows)), b"IEND"]
    framed = [struct.pack(f">I{len(c)}sI", len(c) - 4, c, zlib.crc32(c)) for c in chunks]
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def with_xmp(jpeg, xml):
    xmp = b"http://ns.adobe.com/xap/1.0/\0" + xml
    return jpeg[:2] + b"\xff\xe1" + struct.pack(">H", len(xmp) + 2) + xmp + jpeg[2:]


def as_pillow_shows(data):
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(data))).convert("RGBA")
    white = Image.new("RGBA", upright.size, "white")
    return np.asarray(Image.alpha_composite(white, upright))[..., :3]


class Pictures(CommandTest):
    def fed(self, picture, *flags, dims=(-1, 3, -1, -1)):
        """Height, width and channels, from a model that returns its input."""
        (self.folder / "model.pbtxt").write_text(echo("x", dims=list(dims)))
        path = self.folder / "picture [1].dat"
        path.write_bytes(picture if isinstance(picture, bytes) else encoded(picture, "png"))
        done = scull("run", self.folder, "-i", path, "-o", self.folder, *flags)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.said = done.stderr
        return np.load(self.folder / "output_0.npy")[0].transpose(1, 2, 0)

    def reads(self, data, want=None, levels=0):
        if "tiff" not in FORMATS and not data.startswith((b"\x89PNG", b"\xff\xd8")):
            return self.is_refused("reads only JPEG and PNG", data)
        want = as_pillow_shows(data) if want is None else want
        np.testing.assert_allclose(self.fed(data) * 255, want, rtol=0, atol=levels + 0.01)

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
        model, picture = self.folder / "model.pbtxt", self.folder / "picture.png"
        model.write_text(echo("im_shape", "image", "scale_factor"))
        Image.fromarray(PIXELS).save(picture)
        self.refuses("add -i image=FILE\n", "run", model)
        done = scull("run", model, "-i", picture, "--size", "20,120")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stdout, r"(?s)im_shape.*\[20, 120\].*scale_factor.*\[0.5, 2\]")

    def test_a_fixed_input_sets_size_and_channels(self):
        gray = (PIXELS @ [9798, 19235, 3735] + 2**14) >> 15  # OpenCV's, in bytes
        want = (gray.reshape(20, 2, 30, 2, 1).sum(axis=(1, 3)) + 2) // 4  # halved bilinearly
        got = self.fed(Image.fromarray(PIXELS), dims=[1, 1, 20, 30])
        np.testing.assert_allclose(got, want / 255, atol=1e-6)

    def test_every_format_and_mode(self):
        with_alpha = Image.fromarray(np.dstack([PIXELS, PIXELS[::-1, :, 0]]))
        for kind, modes in [
            ("png", ["1", "L", "LA", "P", "RGB", "RGBA"]),
            ("jpeg", ["L", "RGB", "CMYK"]),
            ("bmp", ["1", "L", "P", "RGB", "RGBA"]),
            ("webp", ["RGB", "RGBA"]),
            ("tiff", ["1", "L", "LA", "P", "RGB", "RGBA", "CMYK"]),
            ("gif", ["L", "P"]),
        ]:
            for mode in modes:
                with self.subTest(kind=kind, mode=mode):
                    self.reads(encoded(with_alpha.convert(mode), kind), levels=mode == "CMYK")
        self.reads(encoded(Image.fromarray(PIXELS), "jpeg", progressive=True))
        self.reads(encoded(Image.fromarray(PIXELS), "tiff", compression="tiff_lzw"), PIXELS)

    def test_a_transparent_colour_is_white(self):
        pixels = np.uint8([[5, 6, 5]])
        for mode in ["L", "P"]:
            data = encoded(Image.fromarray(pixels).convert(mode), "png", transparency=5)
            self.reads(data, [[[255] * 3, [6] * 3, [255] * 3]])

    def test_sixteen_bits_keep_their_high_byte(self):
        wide = (PIXELS.astype(int) * 256 + PIXELS[::-1]).astype(">u2")
        gray = PIXELS[..., [0, 0, 0]]
        self.reads(png(40, 60, 16, 2, [row.tobytes() for row in wide]), PIXELS)
        self.reads(png(40, 60, 16, 0, [row.tobytes() for row in wide[..., 0]]), gray)
        self.reads(encoded(Image.fromarray(wide[..., 0].astype("<u2")), "tiff"), gray)

    def test_gamma_is_not_applied(self):
        info = PngImagePlugin.PngInfo()
        info.add(b"gAMA", struct.pack(">I", 100000))
        self.reads(encoded(Image.fromarray(PIXELS), "png", pnginfo=info), PIXELS)

    def test_a_photo_is_turned_upright(self):
        exif = Image.Exif()
        for orientation in range(1, 9):
            exif[0x112] = orientation
            self.reads(jpeg := encoded(Image.fromarray(PIXELS), "jpeg", exif=exif))
        for kind in ["png", "webp", "tiff"]:
            data = encoded(Image.fromarray(PIXELS), kind, exif=exif, lossless=True)
            self.reads(data, np.rot90(PIXELS))
        data = encoded(Image.fromarray(PIXELS), "png", exif=exif)
        start, end = data.index(b"eXIf") - 4, data.index(b"IDAT") - 4
        self.reads(data[:start] + data[end:-12] + data[start:end] + data[-12:], np.rot90(PIXELS))
        self.reads(with_xmp(jpeg, b"<x:xmpmeta/>" + b" " * 5000), as_pillow_shows(jpeg))

    def test_only_exif_turns_a_picture(self):
        """As in OpenCV. An editor that turns the pixels may leave a stale copy in the XMP."""
        xmp = b'<x tiff:Orientation="6"/>'
        info = PngImagePlugin.PngInfo()
        info.add_itxt("XML:com.adobe.xmp", xmp.decode())
        self.reads(encoded(Image.fromarray(PIXELS), "png", pnginfo=info), PIXELS)
        jpeg = encoded(Image.fromarray(PIXELS), "jpeg")
        self.reads(with_xmp(jpeg, xmp), as_pillow_shows(jpeg))

    def test_a_long_comment_does_no_harm(self):
        info = PngImagePlugin.PngInfo()
        info.add_text("Comment", "x" * 2_000_000, zip=True)
        self.reads(encoded(Image.fromarray(PIXELS), "png", pnginfo=info), PIXELS)

    def is_refused(self, text, data):
        (path := self.folder / "bad").write_bytes(data)
        self.refuses(text, "run", CELSIUS, "-i", path)

    def test_a_cut_picture_is_refused(self):
        for kind in FORMATS:
            data = encoded(Image.fromarray(PIXELS), kind)
            for length in [20, len(data) * 3 // 4]:
                with self.subTest(kind=kind, length=length):
                    self.is_refused("cannot read the picture", data[:length])

    def test_a_cut_picture_of_a_few_rows_is_refused(self):
        for kind in ["png", "jpeg"]:
            data = encoded(Image.fromarray(PIXELS[:8]), kind)
            self.is_refused("cannot read the picture", data[:-60])

    def test_stray_bytes_in_a_jpeg_do_no_harm(self):
        for rows in [8, 40]:
            jpeg = encoded(Image.fromarray(PIXELS[:rows]), "jpeg")
            strayed = jpeg.replace(b"\xff\xdb", b"\0\0\xff\xdb", 1) + b"more"
            self.reads(strayed, as_pillow_shows(jpeg))

    @unittest.skipIf(IS_ON_PILLOW, "Pillow fills in what is missing")
    def test_a_jpeg_that_is_closed_too_early_is_refused(self):
        jpeg = encoded(Image.fromarray(PIXELS), "jpeg")
        self.is_refused("premature end", jpeg[:900] + jpeg[-2:])

    def test_a_huge_picture_is_refused_by_its_header(self):
        self.is_refused("50000 high and 60000 wide", png(50000, 60000, 8, 2, [bytes(9)]))
        jpeg = encoded(Image.fromarray(PIXELS), "jpeg")
        huge = jpeg.replace(struct.pack(">HH", 40, 60), struct.pack(">HH", 50000, 60000), 1)
        self.is_refused("50000 high and 60000 wide", huge)
        bmp = encoded(Image.fromarray(PIXELS), "bmp")
        huge = bmp[:18] + struct.pack("<II", 60000, 50000) + bmp[26:]
        self.is_refused("cannot read the picture", huge)

    @unittest.skipUnless("tiff" in FORMATS, "this build reads no TIFF")
    def test_samples_with_no_known_range_are_refused(self):
        self.is_refused("give it as a .npy", encoded(Image.new("F", (4, 4), 0.5), "tiff"))


unittest.main()
