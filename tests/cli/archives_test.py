"""archives_test.py SCULL: a model in a tar or zip file is the model in its folder."""

import gzip
import io
import json
import tarfile
import unittest
import zipfile
from pathlib import Path

import numpy as np
from command import DIGITS, CommandTest, scull
from programs import echo

IMAGES = DIGITS / "images.npy"
PHOTO = Path("tests/fixtures/files/colour.jpg")


def files_of(folder, prefix=""):
    return {prefix + path.name: path.read_bytes() for path in Path(folder).iterdir()}


MODEL = files_of(DIGITS / "model", "digits/")


class Archives(CommandTest):
    def packed(self, files, name="model.tar", **tar_options):
        """In a tar file, text in place of bytes makes a link to that path."""
        path = self.folder / name
        if path.suffix == ".zip":
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                for member, data in files.items():
                    archive.writestr(member, data)
            return path
        mode = "w:" + path.suffix[1:].removeprefix("tar").lstrip("t")
        with tarfile.open(path, mode, **tar_options) as archive:
            for member, data in files.items():
                info = tarfile.TarInfo(member)
                if isinstance(data, str):
                    info.type, info.linkname, data = tarfile.SYMTYPE, data, b""
                info.size = len(data)
                archive.addfile(info, io.BytesIO(data))
        return path

    def reads_digits(self, model, *flags):
        self.succeeds("run", model, "-i", IMAGES, "-o", self.folder / "out", *flags)
        got = np.load(self.folder / "out/output_0.npy")
        np.testing.assert_allclose(got, np.load(DIGITS / "probabilities.npy"), rtol=1e-3)

    def test_every_kind_of_archive(self):
        for name in ["m.tar", "m.tar.gz", "m.tgz", "m.tar.bz2", "m.tar.xz", "m.zip"]:
            self.reads_digits(self.packed(MODEL, name))

    def test_the_model_may_be_at_any_depth_among_other_files(self):
        for name in ["m.tar", "m.zip"]:
            for prefix in ["", "./", "a/模型 b/", "../"]:
                files = files_of(DIGITS / "model", prefix)
                files[f"{prefix}._inference.pdmodel"] = b"\0\5\26\7"
                files["__MACOSX/a/inference.pdmodel"] = b"\0\5\26\7"
                files["docs/config.json"] = b"{}"
                self.reads_digits(self.packed(files, name))

    def test_names_as_gnu_tar_writes_them(self):
        files = files_of(DIGITS / "model", "检测/")
        self.reads_digits(self.packed(files, format=tarfile.GNU_FORMAT, encoding="gbk"))
        self.reads_digits(self.packed(files | MODEL, format=tarfile.GNU_FORMAT) / "检测")

    def test_every_layout_of_weights(self):
        for layout in ["separate", "safetensors"]:
            self.succeeds("convert", DIGITS / "model", self.folder / layout, "--weights", layout)
            self.reads_digits(self.packed(files_of(self.folder / layout, "m/")))
        program, weights = MODEL["digits/inference.pdmodel"], MODEL["digits/inference.pdiparams"]
        self.reads_digits(self.packed({"m/__model__": program, "m/__params__": weights}))
        self.reads_digits(self.packed({"m/model": program, "m/params": "../x", "x": weights}))
        path = self.packed({"m.pdmodel": program, "other.bin": weights})
        self.refuses("cannot find the weights", "run", path)
        self.reads_digits(path, "--params", path / "other.bin")
        self.reads_digits(path, "--params", DIGITS / "model/inference.pdiparams")

    def test_every_command(self):
        path = self.packed(MODEL | {"digits/inference.yml": b"Preprocess: []"}, "m.zip")
        for command, *flags in [["inspect"], ["graph"], ["graph", "--optimized"]]:
            want = self.succeeds(command, DIGITS / "model", *flags)
            self.assertEqual(self.succeeds(command, path, *flags), want)
        self.assertEqual(json.loads(self.succeeds("bench", path, "--runs=2", "--json"))["runs"], 2)
        self.succeeds("convert", path, self.folder / "new")
        self.reads_digits(self.folder / "new")
        self.assertEqual((self.folder / "new/inference.yml").read_text(), "Preprocess: []")
        bare = self.packed({"m.pdmodel": MODEL["digits/inference.pdmodel"]})
        self.assertIn("softmax", self.succeeds("inspect", bare))

    def test_its_settings_are_applied(self):
        settings = b"Deploy: {transforms: [{type: Resize, target_size: [5, 7]}]}"
        path = self.packed({"m/model.pbtxt": echo("x").encode(), "m/deploy.yaml": settings})
        self.assertIn("float32[1, 3, 7, 5]", scull("run", path, "-i", PHOTO).stdout)

    def test_one_of_several_models_must_be_named(self):
        path = self.packed(MODEL | {"echo/model.pbtxt": echo("x").encode()})
        self.refuses(f"several models. Name one of '{path}/digits', '{path}/echo'", "run", path)
        for inner in ["digits", "digits/", "digits/inference", "digits/inference.pdmodel"]:
            self.reads_digits(f"{path}/{inner}")
        self.refuses("cannot find the model", "run", path / "nothing")

    def test_what_is_there_instead_of_a_model_is_named(self):
        self.refuses("holds no program", "run", self.packed({"a/readme.txt": b"hello"}))
        checkpoint = self.packed({"a/best.pdparams": b"\x80\4}."})
        self.refuses("best.pdparams' should be a program", "run", checkpoint)
        pointer = {"digits/inference.pdiparams": b"version https://git-lfs.github.com/spec/v1"}
        self.refuses("pdiparams' should be weights", "run", self.packed(MODEL | pointer))

    def test_a_link_does_not_lead_out(self):
        outside = str((DIGITS / "model/inference.pdiparams").resolve())
        path = self.packed(MODEL | {"digits/inference.pdiparams": outside})
        self.refuses("cannot find the weights", "run", path)

    def test_a_damaged_archive(self):
        for name in ["m.tar", "m.tgz", "m.tar.xz", "m.zip"]:
            data = (path := self.packed(MODEL, name)).read_bytes()
            path.write_bytes(data[: len(data) // 2])
            self.refuses("cannot read the archive", "run", path)
        data = bytearray(gzip.compress(self.packed(MODEL).read_bytes(), compresslevel=0))
        data[len(data) // 2] ^= 1
        path.write_bytes(data)
        self.refuses("damaged", "run", path)

    def test_a_bomb_is_refused_by_what_it_declares(self):
        info = tarfile.TarInfo("m/inference.pdiparams")
        info.size = 1 << 32
        (path := self.folder / "bomb.tgz").write_bytes(gzip.compress(info.tobuf() + bytes(1 << 20)))
        self.refuses("unpacks to more than 256 MiB", "inspect", path)
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("x.npy", bytes(1 << 20))
        path.write_bytes(path.read_bytes().replace(b"\0\0\x10\0", b"\x10\0\0\0"))  # its size
        self.refuses("larger than it declares", "run", DIGITS / "model", "-i", path)


unittest.main()
