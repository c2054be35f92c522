import paddle.nn.functional as F
from oracle import Fn, cases


@cases("fractional_max_pool2d", "fractional_max_pool3d")
def uneven_windows(r, op):
    rank, window = int(op[-2]), r.choice(None, 2)
    sizes = r.integers(rank, 3, 11 if rank == 2 else 5)
    x = r.floats([1, r.choice(1, 2), *sizes], dtype=r.choice("float32", "float64"))
    wanted = [r.integer(r.choice(1, 2), size - 1) for size in sizes]
    u = r.real(0.01, 0.99)
    return Fn(lambda x: getattr(F, op)(x, wanted, window, u, True), x)
