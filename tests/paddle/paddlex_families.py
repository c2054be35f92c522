"""A model of each of PaddleX's families: its name there, its settings and its program."""

import string
from dataclasses import dataclass, field


@dataclass
class Family:
    model: str
    results: list[str]  # the keys of PaddleX's result that are compared
    settings: dict = field(default_factory=dict)  # its inference.yml
    program: str | None = None  # a published one in the corpus; else paddlex_networks.py makes it
    own_network: bool = False  # and then not from PaddleX's definition of this model
    options: dict = field(default_factory=dict)  # for `predict`

    @property
    def origin(self) -> str:
        if self.program:
            return f"published: {self.program}"
        return "a small network of ours" if self.own_network else "exported from PaddleX's layers"


def classifier(side: int, classes: int) -> dict:
    steps = [{"ResizeImage": {"resize_short": side + 32}}, {"CropImage": {"size": side}}]
    return {
        "PreProcess": {"transform_ops": [*steps, {"NormalizeImage": {}}, {"ToCHWImage": None}]},
        "PostProcess": {"Topk": {"topk": 4, "label_list": [f"class {i}" for i in range(classes)]}},
    }


def detector(side: int, classes: int) -> dict:
    resize = {"type": "Resize", "target_size": [side, side], "interp": 2}
    return {
        "Preprocess": [resize, {"type": "NormalizeImage"}, {"type": "Permute"}],
        "label_list": [f"class {i}" for i in range(classes)],
        "draw_threshold": 0.3,
    }


def table(side: int) -> dict:
    steps = [
        {"DecodeImage": None},
        {"TableLabelEncode": {"merge_no_span_structure": False}},
        {"ResizeTableImage": {"max_len": side}},
        {"NormalizeImage": None},
        {"PaddingTableImage": {"size": [side, side]}},
        {"ToCHWImage": None},
    ]
    return {"PreProcess": {"transform_ops": steps}, "PostProcess": {"character_dict": TABLE_TOKENS}}


# Only a cell has a box, and seeded weights choose any token, so half of them open one.
TABLE_TOKENS = [f"<t{index}>" if index % 2 else "<td" for index in range(48)]
FORMULA_TOKENS = ["<s>", "<pad>", "</s>", "<unk>", *string.ascii_letters]
TOKENIZER = {
    "version": "1.0",
    "added_tokens": [],
    "model": {"type": "BPE", "vocab": {t: i for i, t in enumerate(FORMULA_TOKENS)}, "merges": []},
}
FORMULA = {
    "PreProcess": {
        "transform_ops": [
            {"UniMERNetImgDecode": {"input_size": [128, 128]}},
            {"UniMERNetTestTransform": None},
            {"LatexImageFormat": None},
        ]
    },
    "PostProcess": {
        "name": "UniMERNetDecode",
        "character_dict": {"fast_tokenizer_file": TOKENIZER},
    },
}

SERIES = {
    "size": {"in_chunk_len": 48, "out_chunk_len": 12, "skip_chunk_len": 0},
    "info_params": {"time_col": "date", "target_cols": ["a", "b"], "freq": "1h"},
    "input_data": {"past_target": [1, 48, 2]},
}
SEGMENTER = {"Deploy": {"transforms": [{"type": "Normalize"}]}}
TEXT_DETECTOR = {
    "PreProcess": {
        "transform_ops": [
            {"DetResizeForTest": {}},
            {"NormalizeImage": {"mean": [0.5] * 3, "std": [0.25] * 3, "order": "hwc"}},
            {"ToCHWImage": None},
        ]
    },
    "PostProcess": {"name": "DBPostProcess", "thresh": 0.5, "box_thresh": 0.3},
}
TEXT_RECOGNISER = {
    "PreProcess": {"transform_ops": [{"RecResizeImg": {"image_shape": [3, 48, 320]}}]},
    "PostProcess": {"name": "CTCLabelDecode", "character_dict": list(string.ascii_letters)},
}
SMALL_PAGE = {"limit_side_len": 160, "limit_type": "max"}
EVERY_BOX = {"filter_overlap_boxes": False}
TOP = ["class_ids", "scores"]

FAMILIES = {
    "text_detection": Family(
        "PP-OCRv6_medium_det", ["dt_polys", "dt_scores"], TEXT_DETECTOR, options=SMALL_PAGE
    ),
    "text_recognition": Family("PP-OCRv6_small_rec", ["rec_text", "rec_score"], TEXT_RECOGNISER),
    "layout": Family("PP-DocLayout_plus-L", ["boxes"], detector(160, 20)),
    "layout_and_order_v2": Family(
        "PP-DocLayoutV2", ["boxes"], detector(160, 25), options=EVERY_BOX
    ),
    "layout_and_order_v3": Family(
        "PP-DocLayoutV3", ["boxes"], detector(160, 25), options=EVERY_BOX
    ),
    "table": Family("SLANet", ["structure", "bbox", "structure_score"], table(488), "SLANet_pir"),
    "table_transformer": Family("SLANeXt_wired", ["structure", "structure_score"], table(128)),
    "formula": Family("PP-FormulaNet-L", ["rec_formula"], FORMULA),
    "orientation": Family(
        "PP-LCNet_x1_0_doc_ori", TOP, classifier(224, 4), "PULC_text_image_orientation"
    ),
    "unwarping": Family("UVDoc", ["doctr_img"]),
    "classification": Family(
        "MobileNetV3_small_x1_0", TOP, classifier(224, 1000), "MobileNetV3_small"
    ),
    "detection": Family("PicoDet-S", ["boxes"], detector(320, 80), "picodet_s_320_pedestrian"),
    "segmentation": Family("PP-LiteSeg-T", ["pred"], SEGMENTER, own_network=True),
    "instance_segmentation": Family(
        "Mask-RT-DETR-S", ["boxes", "masks"], detector(160, 20), own_network=True
    ),
    "series_forecast": Family("PatchTST", ["forecast"], SERIES, own_network=True),
    "series_anomalies": Family(
        "DLinear_ad", ["anomaly"], SERIES | {"model_threshold": 1.0}, own_network=True
    ),
    "series_classification": Family(
        "TimesNet_cls",
        ["classification"],
        SERIES | {"input_data": {"features": [1, 48, 2], "pad_mask": [1, 48]}},
        own_network=True,
    ),
}
