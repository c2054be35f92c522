"""arrays_test.py SCULL: NumPy's files as inputs."""

import shutil
import unittest

import numpy as np
from command import CELSIUS, CommandTest, scull
from programs import echo

A, B = np.float32([1, 2, 3]), np.float32([4, 5])


class Arrays(CommandTest):
    def model(self, *names, dtype="FP32"):
        (self.folder / "model.pbtxt").write_text(echo(*names, dims=[-1], dtype=dtype))
        return self.folder / "model.pbtxt"

    def npz(self, *unnamed, save=np.savez, **arrays):
        save(self.folder / "x.npz", *unnamed, **arrays)
        return self.folder / "x.npz"

    def feeds(self, wanted, model, *inputs):
        done = scull("run", model, *(f"--input={i}" for i in inputs), "-o", self.folder)
        self.assertEqual(done.returncode, 0, done.stderr)
        for i, want in enumerate(wanted):
            got = np.load(self.folder / f"output_{i}.npy")
            np.testing.assert_array_equal(got, want, strict=True)
        return done.stderr

    def test_a_npz_gives_inputs_by_name(self):
        for save in [np.savez, np.savez_compressed]:
            path = self.npz(save=save, **{"图/b": B, "a": A})
            self.assertEqual(self.feeds([A, B], self.model("a", "图/b"), path), "")

    def test_a_lone_array_may_have_any_name(self):
        self.feeds([A], self.model("a"), self.npz(A))
        self.feeds([A, B], self.model("a", "b"), f"a={self.npz(A)}", f"b={self.save(B)}")
        self.refuses("write NAME=", "run", self.model("a", "b"), "-i", self.npz(A))

    def test_a_name_picks_its_array(self):
        path = self.npz(a=A, b=A)
        self.assertEqual(
            self.feeds([A, B], self.model("a", "b"), f"a={path}", f"b={self.save(B)}"), ""
        )
        done = scull("run", self.model("a", "b"), "-i", f"b={self.save(B)}", "-i", path)
        self.assertEqual((done.returncode, done.stderr), (2, "scull: input 'b' is given twice\n"))

    def test_arrays_that_no_input_takes_are_named(self):
        self.assertIn("'labels'", self.feeds([A], self.model("a"), self.npz(a=A, labels=B)))
        path = self.npz(a=A, names=["cat"], notes={"by": None})
        self.assertIn("'names', 'notes'", self.feeds([A], self.model("a"), path))
        self.refuses("'arr_0', 'arr_1'", "run", self.model("a", "b"), "-i", self.npz(A, B))

    def test_a_bad_npz(self):
        notes = shutil.make_archive(self.folder / "notes", "zip", CELSIUS.parent, CELSIUS.name)
        self.refuses("no .npy array", "run", CELSIUS, "-i", notes)
        self.refuses("no .npy array", "run", CELSIUS, "-i", self.npz())
        self.refuses("'celsius.npy'", "run", CELSIUS, "-i", self.npz(celsius=np.array([{}])))
        data = (path := self.npz(A)).read_bytes()
        for damaged in [data[:-30], data.replace(A.tobytes(), A[::-1].tobytes())]:
            path.write_bytes(damaged)
            self.refuses("cannot read the archive", "run", CELSIUS, "-i", path)

    def test_another_width_is_converted_and_said_to_be(self):
        for given, dtype, taken in [
            (np.float64([0.1, -np.inf, np.nan]), "FP32", "float32"),
            (np.complex128([0.1 - 2j, np.inf]), "COMPLEX64", "complex64"),
            (np.int32([-(2**31), 7]), "INT64", "int64"),
            (np.int64([2**31 - 1, -7]), "INT32", "int32"),
        ]:
            for path in [self.save(given), self.npz(given)]:
                said = self.feeds([given.astype(taken)], self.model("a", dtype=dtype), path)
                self.assertIn(f"converted from {given.dtype} to {taken}", said)

    def test_complex_arrays_pass_through_and_are_printed(self):
        few, many = np.complex128([1 - 2j, 0.5j]), np.complex128([3 + 4j] * 12 + [5 - 12j] * 4)
        model = self.model("a", dtype="COMPLEX128")
        for array, printed in [(few, "[1-2j, 0+0.5j]"), (many, "magnitude min 5, max 13, mean 7")]:
            self.feeds([array], model, self.save(array))
            self.assertIn(printed, scull("run", model, "-i", self.save(array)).stdout)
        self.assertEqual(scull("bench", model, "--shape", "a=4").returncode, 0)
        model = self.model("a", dtype="COMPLEX64")
        self.refuses("cannot hold the 1e+300", "run", model, "-i", self.save([1, 1e300j]))
        self.refuses("complex128", "run", CELSIUS, "-i", self.save(few))

    def test_a_value_that_would_be_lost_is_refused(self):
        self.refuses("cannot hold the 1e+300", "run", CELSIUS, "-i", self.save([1, 1e300]))
        model = self.model("a", dtype="INT32")
        self.refuses("cannot hold the 2147483648", "run", model, "-i", self.save([2**31]))
        self.refuses("int32", "run", model, "-i", self.save([0.5]))


unittest.main()
