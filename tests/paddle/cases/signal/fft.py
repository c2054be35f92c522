import numpy as np
import paddle
from oracle import COMPLEXES, Fn, Op, cases

NORMALIZATIONS = ("backward", "forward", "ortho")


@cases("fft_c2c", "fft_r2c", "fft_c2r")
def transforms(r, op):
    shape = r.choice([6], [29], [2, 7], [4, 1], [3, 2, 4])
    dtype = r.choice("float32", "float64") if op == "fft_r2c" else r.choice(*COMPLEXES)
    axes = r.permutation(len(shape))[: r.choice(1, 2, 3)]
    attrs = {"axes": axes, "normalization": r.choice(*NORMALIZATIONS), "forward": r.flag()}
    if op == "fft_r2c":
        attrs["onesided"] = r.flag()
    if op == "fft_c2r":
        odd = 2 * shape[axes[-1]] - 1
        attrs["last_dim_size"] = r.choice(0, odd, odd - 1) if odd > 1 else 1
    return Op(op, {"X": r.floats(shape, dtype=dtype)}, attrs)


@cases("fft_r2c")
def exported(r, op):
    def there_and_back(x):
        spectrum = paddle.fft.rfft2(x, (2, 6), norm="ortho")
        return spectrum, paddle.fft.irfft2(spectrum), paddle.fft.ifft(spectrum, axis=0)

    return Fn(there_and_back, r.floats([3, 5]), legacy=True)


@cases("fft_c2r")
def too_few_bins(r, op):
    attrs = {"axes": [0], "normalization": "backward", "forward": False, "last_dim_size": 6}
    return Op(op, {"X": r.floats([3], dtype="complex64")}, attrs, error="size of axis 0")


@cases("fft_c2c")
def repeated_axis(r, op):
    attrs = {"axes": [0, 0], "normalization": "backward", "forward": True}
    return Op(op, {"X": r.floats([3], dtype="complex64")}, attrs, error="given twice")


@cases("stft")
def stft(r, op):
    points, dtype = r.choice(4, 5), r.choice("float32", "float64")
    x = r.floats([r.integer(1, 2), r.integer(points, 9)], dtype=dtype)
    inputs, hop = {"X": x, "Window": r.floats([points], dtype=dtype)}, r.choice(2, 3)
    attrs = {"n_fft": points, "hop_length": hop, "normalized": r.flag(), "onesided": r.flag()}
    if attrs["onesided"]:
        return Op(op, inputs, attrs)
    # Paddle's kernel fails on its own temporary.
    frames = np.lib.stride_tricks.sliding_window_view(x, points, 1)[:, ::hop] * inputs["Window"]
    spectra = np.fft.fft(frames, norm="ortho" if attrs["normalized"] else None).swapaxes(1, 2)
    return Op(op, inputs, attrs, expect={"Out": spectra.astype(np.result_type(x, np.complex64))})


@cases("fft_r2c")
def no_signals(r, op):
    return Fn(lambda x: paddle.fft.rfft(x), np.zeros([0, 4], "float32"), dynamic=True)
