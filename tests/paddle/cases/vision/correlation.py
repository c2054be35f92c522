import itertools

import numpy as np
from cases._unexported import unexported
from oracle import Op, cases


def cost_volume(a, b, pad_size, kernel_size, max_displacement, stride1, stride2):
    radius, steps = (kernel_size - 1) // 2, max_displacement // stride2
    centres = [
        radius + max_displacement + np.arange(0, room, stride1)
        for room in np.add(a.shape[2:], 2 * (pad_size - radius - max_displacement))
    ]
    a, b = (np.pad(x, [(0, 0)] * 2 + [(pad_size + radius,) * 2] * 2) for x in (a, b))

    def at(x, dy, dx):
        return x[:, :, centres[0] + dy][..., centres[1] + dx]

    patch = list(itertools.product(range(-radius, radius + 1), repeat=2))
    planes = [
        sum((at(a, v, u) * at(b, v + dy, u + dx)).mean(1) for v, u in patch) / kernel_size**2
        for dy, dx in itertools.product(np.arange(-steps, steps + 1) * stride2, repeat=2)
    ]
    return np.stack(planes, 1)


@cases("correlation")
def correlation(r, op):
    """Paddle computes it only on a GPU."""
    reach, step = r.choice((0, 1), (1, 1), (2, 2), (3, 2))
    attrs = {"pad_size": max(0, reach + r.choice(-1, 0, 1)), "kernel_size": r.choice(1, 3)}
    attrs |= {"max_displacement": reach, "stride1": r.choice(1, 2), "stride2": step}
    shape = [r.choice(1, 2), r.choice(1, 2), 5, r.integer(5, 6)]
    a, b = r.floats([2, *shape], dtype=r.choice("float32", "float64"))
    inputs, expect = {"Input1": a, "Input2": b}, cost_volume(a, b, **attrs)
    attrs["corr_type_multiply"] = 1
    if r.flag():
        return unexported(op, inputs, attrs, ["Output"], expect)
    return Op(op, inputs, attrs, expect={"Output": expect})
