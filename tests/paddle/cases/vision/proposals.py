import numpy as np
import paddle
from cases._boxes import boxes, counts
from oracle import Fn, Lod, Op, cases
from paddle.vision import ops


def draw_proposals(r):
    batch, kinds, rows, columns = r.choice(1, 2), *r.integers(3, 1, 2)
    inputs = {
        "Scores": r.distinct([batch, kinds, rows, columns]),
        "BboxDeltas": r.floats([batch, 4 * kinds, rows, columns], -1, 1),
        "ImShape": r.floats([batch, 2], 12, 20),
        "Anchors": boxes(r, [rows, columns, kinds], 20),
        "Variances": r.floats([rows, columns, kinds, 4], 0.1, 0.5),
    }
    attrs = {
        "pre_nms_topN": r.choice(0, 4),
        "post_nms_topN": r.choice(2, 100),
        "nms_thresh": r.choice(0.0, 0.3, 0.7),
        "min_size": r.choice(0.0, 6.0, 50.0),
        "eta": r.choice(1.0, 0.6),
    }
    if attrs["nms_thresh"] == 0:  # Paddle would then leave the best few in no set order
        attrs["pre_nms_topN"] = 0
    return inputs, attrs


@cases("generate_proposals", "generate_proposals_v2")
def proposals(r, op):
    inputs, attrs = draw_proposals(r)
    if op.endswith("v2"):
        attrs["pixel_offset"] = r.flag()
    else:
        sizes = inputs.pop("ImShape")
        inputs["ImInfo"] = np.hstack([sizes, r.floats([len(sizes), 1], 0.5, 2)])
    return Op(op, inputs, attrs, ["RpnRois", "RpnRoiProbs", "RpnRoisNum"])


@cases("distribute_fpn_proposals")
def distribute(r, op):
    offsets, levels = r.lod(), r.integer(2, 3)
    rois = boxes(r, [offsets[-1]], 20)
    outputs = {"MultiFpnRois": levels, "RestoreIndex": 1}
    inputs = {"FpnRois": Lod(rois, [offsets])}
    if r.flag():
        inputs = {"FpnRois": rois, "RoisNum": counts(offsets)}
        outputs["MultiLevelRoIsNum"] = levels
    attrs = {"min_level": 2, "max_level": 1 + levels, "refer_level": r.choice(3, 4)}
    return Op(
        op, inputs, attrs | {"refer_scale": r.choice(8, 16), "pixel_offset": r.flag()}, outputs
    )


@cases("collect_fpn_proposals")
def collect(r, op):
    levels = [np.cumsum([0, *r.integers(2, 1, 2)]).tolist() for _ in range(2)]
    scores = np.split(r.distinct([levels[0][-1] + levels[1][-1], 1]), [levels[0][-1]])
    inputs = {
        "MultiLevelRois": [Lod(boxes(r, [offsets[-1]]), [offsets]) for offsets in levels],
        "MultiLevelScores": [
            Lod(rows, [offsets]) for rows, offsets in zip(scores, levels, strict=True)
        ],
    }
    outputs = ["FpnRois"]
    if r.flag():
        inputs["MultiLevelRoIsNum"] = [counts(offsets) for offsets in levels]
        outputs.append("RoisNum")
    return Op(op, inputs, {"post_nms_topN": r.choice(5, 100)}, outputs)


@cases("generate_proposals_v2")
def exported_proposals(r, op):
    inputs, attrs = draw_proposals(r)
    settings = [*attrs.values(), r.flag(), True]
    return Fn(ops.generate_proposals, *inputs.values(), *settings)


@cases("distribute_fpn_proposals")
def exported_distribute(r, op):
    def split(rois, rois_num):
        levels, restore, sizes = ops.distribute_fpn_proposals(rois, 2, 3, 3, 8, True, rois_num)
        return paddle.concat([*levels, rois]), restore, *sizes

    return Fn(split, boxes(r, [5], 20), np.int32([2, 3]))
