from cases._boxes import VARIANCES
from oracle import Fn, Op, cases
from paddle.vision import ops


def draw_priors(r):
    feature, image = r.floats([1, 1, *r.integers(2, 1, 2)]), r.floats([1, 1, *r.integers(2, 4, 6)])
    step_w, step_h = r.choice((0.0, 0.0), (2.0, 3.5))
    attrs = {"variances": VARIANCES, "clip": r.flag(), "step_w": step_w, "step_h": step_h}
    return {"Input": feature, "Image": image}, attrs | {"offset": r.choice(0.5, 0.2)}


@cases("prior_box")
def priors(r, op):
    inputs, attrs = draw_priors(r)
    sizes = [r.real(1, 3) for _ in range(r.integer(1, 2))]
    attrs |= {
        "min_sizes": sizes,
        "max_sizes": [size + 2 for size in sizes] if r.flag() else None,
        "aspect_ratios": r.choice([1.0], [2.0, 1.0, 0.5], [3.0]),
        "flip": r.flag(),
        "min_max_aspect_ratios_order": r.flag(),
    }
    return Op(op, inputs, attrs, ["Boxes", "Variances"])


@cases("density_prior_box")
def dense_priors(r, op):
    inputs, attrs = draw_priors(r)
    densities = r.choice([1, 2], [2], [3])
    attrs |= {
        "densities": densities,
        "fixed_sizes": [r.real(1, 3) for _ in densities],
        "fixed_ratios": r.choice([1.0], [2.0, 0.7]),
        "flatten_to_2d": r.flag(),
    }
    return Op(op, inputs, attrs, ["Boxes", "Variances"])


@cases("anchor_generator")
def anchors(r, op):
    attrs = {
        "anchor_sizes": [r.real(8, 64), 32.0],
        "aspect_ratios": r.choice([1.0], [0.5, 2.0]),
        "stride": r.choice([16.0, 16.0], [4.0, 7.0]),
        "variances": VARIANCES,
        "offset": r.choice(0.5, 0.0),
    }
    return Op(
        op, {"Input": r.floats([1, 1, *r.integers(2, 1, 2)])}, attrs, ["Anchors", "Variances"]
    )


@cases("prior_box")
def exported(r, op):
    inputs, attrs = draw_priors(r)
    return Fn(
        ops.prior_box, *inputs.values(), [2.0], [3.0], [2.0], VARIANCES, r.flag(), attrs["clip"]
    )
