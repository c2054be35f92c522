"""Settings as each toolkit writes them, for settings_test.py and tests/paddle/check_pictures.py."""

import json
import subprocess
from pathlib import Path

import numpy as np
from PIL import Image
from programs import echo

FIXTURE = Path(__file__).parent.parent / "fixtures" / "pictures" / "prepared.npz"
FIXTURE_SIZES = [(75, 133), (210, 97)]
IMAGENET = {"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225]}
NORMALIZE = {"NormalizeImage": {"scale": "1./255.", "order": "hwc", **IMAGENET}}
BGR = {"DecodeImage": {"img_mode": "BGR", "channel_first": False}}
CHW = {"ToCHWImage": None}

# By name: who is asked for the right answer, the file's name, and what is in the file.
CASES = {}


def add(name, toolkit, file, settings, paddlex=None):
    """`paddlex` is a task and a model of PaddleX's that could have the same steps."""
    if toolkit:
        CASES[f"{toolkit} {name}"] = toolkit, file, settings
    if paddlex:
        task, model = paddlex
        settings = {"Global": {"model_name": model}, **settings}
        CASES[f"paddlex {name}"] = task, "inference.yml", settings


def ops(name, toolkit, steps, paddlex=None, **rest):
    add(name, toolkit, "inference.yml", {"PreProcess": {"transform_ops": steps}, **rest}, paddlex)


def classifier(name, resize, *rest, paddlex=False):
    normalize = {"NormalizeImage": {"scale": 1 / 255, "order": "", "channel_num": 3, **IMAGENET}}
    steps = [{"ResizeImage": resize}, *rest, normalize, CHW]
    ops(name, "paddleclas", steps, paddlex and ("image_classification", "ResNet50"))


def detector(name, steps, toolkit="ppdet", paddlex=None):
    settings = {"Preprocess": [{"type": kind, **keys} for kind, keys in steps], "label_list": []}
    add(name, toolkit, "infer_cfg.yml", settings, paddlex)


def segmenter(name, *steps, paddlex=None):
    transforms = [{"type": kind, **keys} for kind, keys in [*steps, ("Normalize", {})]]
    add(name, "paddleseg", "deploy.yaml", {"Deploy": {"transforms": transforms}}, paddlex)


for backend, filters in [
    ("cv2", ["nearest", "bilinear", "bicubic", "area", "lanczos"]),
    ("pil", ["nearest", "bilinear", "bicubic", "box", "hamming", "lanczos"]),
]:
    for method in filters:
        for size in [[41, 30], [150, 120]]:
            keys = {"size": size, "backend": backend, "interpolation": method}
            classifier(f"{backend} {method} {size}", keys, paddlex=method == "bicubic")
classifier("crop", {"resize_short": 256}, {"CropImage": {"size": 224}}, paddlex=True)
classifier("oblong crop", {"resize_short": 60, "backend": "pil"}, {"CropImage": {"size": [51, 40]}})
FOUR = {"NormalizeImage": {"order": "", "channel_num": 4}}
ops("four channels", "paddleclas", [{"ResizeImage": {"size": 32}}, FOUR, CHW])
FEATURES = [{"ResizeImage": {"size": [48, 64], "interpolation": "bilinear", "backend": "cv2"}}]
FEATURES += [{"NormalizeImage": {"order": "hwc", "scale": 1 / 255, **IMAGENET}}, CHW]
SHITU = "image_feature", "PP-ShiTuV2_rec"
ops("features", None, FEATURES, SHITU, PostProcess={"NormalizeFeatures": None})

for name, keys, model in [
    ("default", None, "PP-OCRv3_mobile_det"),
    ("long", {"resize_long": 960}, "PP-OCRv5_mobile_det"),
    ("short long", {"resize_long": 100}, "PP-OCRv4_server_det"),
    ("seal", {"resize_long": 736}, "PP-OCRv4_mobile_seal_det"),
    ("min", {"limit_side_len": 736, "limit_type": "min"}, "PP-OCRv4_server_seal_det"),
    ("max", {"limit_side_len": 120, "limit_type": "max"}, None),
    ("always", {"limit_side_len": 300, "limit_type": "resize_long"}, None),
    ("fixed", {"image_shape": [64, 96]}, "PP-OCRv4_mobile_det"),
    ("fixed height", {"image_shape": [64, 96], "keep_ratio": True}, "PP-OCRv4_mobile_det"),
]:
    steps = [BGR, {"DetLabelEncode": None}, {"DetResizeForTest": keys}, NORMALIZE, CHW]
    ops(f"text {name}", "paddleocr", steps, model and ("text_detection", model))
for shape in [[3, 48, 320], [3, 32, 40]]:
    steps = [BGR, {"RecResizeImg": {"image_shape": shape}}]
    ops(f"line {shape}", "paddleocr", steps, ("text_recognition", "PP-OCRv5_mobile_rec"))
ops("direction", "paddleocr", [BGR, {"ClsResizeImg": {"image_shape": [3, 48, 60]}}])
SVTR = {"SVTRRecResizeImg": {"image_shape": [3, 32, 100], "padding": False}}
ops("stretched line", "paddleocr", [BGR, SVTR])
ops("padded", "paddleocr", [BGR, {"Resize": {"size": [50, 70]}}, {"Pad": None}, NORMALIZE, CHW])
TABLE = [BGR, {"TableLabelEncode": {"merge_no_span_structure": True}}]
TABLE += [{"ResizeTableImage": {"max_len": 488}}, NORMALIZE]
TABLE += [{"PaddingTableImage": {"size": [488, 488]}}, CHW]
ops("table", "paddleocr", TABLE, ("table_structure_recognition", "SLANet"))
for model, size, last in [
    ("UniMERNet", [190, 670], "UniMERNetImageFormat"),
    ("PP-FormulaNet-S", [384, 384], "LatexImageFormat"),
]:
    steps = [{"UniMERNetImgDecode": {"input_size": size}}, {"UniMERNetTestTransform": None}]
    ops(model, None, [*steps, {last: None}], ("formula_recognition", model))
LATEX = [{"DecodeImage": {"channel_first": False}}]
LATEX += [{"MinMaxResize": {"min_dimensions": [32, 32], "max_dimensions": [672, 192]}}]
LATEX += [{"LatexTestTransform": None}]
LATEX += [{"NormalizeImage": {"mean": [0.7931] * 3, "std": [0.1738] * 3, "order": "hwc"}}]
LATEX += [{"LatexImageFormat": None}]
ops("LaTeX", None, LATEX, ("formula_recognition", "LaTeX_OCR_rec"))
add("unwarping", None, None, {}, ("image_unwarping", "UVDoc"))

DETR = "object_detection", "RT-DETR-L"
SCALE, PERMUTE = ("NormalizeImage", {"is_scale": True, **IMAGENET}), ("Permute", {})
ONLY_SCALE = "NormalizeImage", {"norm_type": "none", "mean": [0.0] * 3, "std": [1.0] * 3}
for interp in range(5):
    resize = "Resize", {"target_size": [80, 133], "keep_ratio": True, "interp": interp}
    steps = [resize, SCALE, PERMUTE, ("PadStride", {"stride": 32})]
    detector(f"strided {interp}", steps, paddlex=DETR)
resize = "Resize", {"target_size": [64, 96], "keep_ratio": False, "interp": 2}
detector("stretched", [resize, ONLY_SCALE, PERMUTE], paddlex=DETR)
resize = "Resize", {"target_size": [160, 160], "keep_ratio": True, "interp": 1}
pad = "Pad", {"size": [160, 160], "fill_value": [114.0, 115.0, 116.5]}
detector("padded", [resize, pad, PERMUTE], paddlex=DETR)
detector("letterbox", [("LetterBoxResize", {"target_size": [96, 160]}), SCALE, PERMUTE])
for keeps in [False, True]:
    warp = "WarpAffine", {"keep_res": keeps, "input_h": 96, "input_w": 128}
    detector(f"centred {keeps}", [warp, SCALE, PERMUTE], None, DETR)
    warp = "TopDownEvalAffine", {"trainsize": [96, 128], "use_udp": keeps}
    pose = "keypoint_detection", "PP-TinyPose_128x96"
    detector(f"person {keeps}", [warp, SCALE, PERMUTE], paddlex=pose)

SEG = "semantic_segmentation", "PP-LiteSeg-T"
segmenter("plain", paddlex=SEG)
segmenter("resized", ("Resize", {"target_size": [100, 60]}), paddlex=SEG)
segmenter("anomaly", ("Resize", {"target_size": [70, 50]}), paddlex=("anomaly_detection", "STFPM"))
for interp in ["NEAREST", "CUBIC", "AREA", "LANCZOS4"]:
    keys = {"target_size": [100, 60], "keep_ratio": True, "size_divisor": 8, "interp": interp}
    segmenter(f"fitted {interp}", ("Resize", keys))
segmenter("long", ("ResizeByLong", {"long_size": 90}), ("Padding", {"target_size": [100, 95]}))
segmenter("short", ("ResizeByShort", {"short_size": 90, "max_size": 170}))
segmenter("limited", ("LimitLong", {"min_long": 150, "max_long": 180}))
segmenter("aspect", ("PaddingByAspectRatio", {"aspect_ratio": 1.5, "im_padding_value": 10}))
segmenter("squared", ("ScalePadding", {"target_size": [100, 60]}))
detector("people", [("EvalAffine", {"size": 100}), SCALE, PERMUTE])


def picture(height, width):
    """Noise, which shows any slip of position, inside a white margin."""
    pixels = np.full((height, width, 3), 255, np.uint8)
    inside = pixels[height // 9 :, : width - width // 7]
    inside[...] = np.random.RandomState(height).randint(0, 256, inside.shape)
    return Image.fromarray(pixels)


def prepared_by_scull(scull, name, path, folder):
    """The inputs image, im_shape and scale_factor."""
    _, file, settings = CASES[name]
    for old in folder.glob("*.y*ml"):
        old.unlink()
    (folder / file).write_text(json.dumps(settings))
    (folder / "model.pbtxt").write_text(echo("image", "im_shape", "scale_factor"))
    command = [scull, "run", folder, "-i", path, "-o", folder]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0 and "not applied" not in done.stderr, done
    return [np.load(folder / f"output_{i}.npy") for i in range(3)]


def level(name):
    """How far one level of 255 can move a prepared value."""
    text = json.dumps(CASES[name][2])
    if "Preprocess" in text and "NormalizeImage" not in text:
        return 1
    deviations = {"Latex": 0.1738, "UniMER": 0.1738, '"none"': 1, "UVDoc": 1, "NormalizeI": 0.224}
    return 1 / 255 / next((std for word, std in deviations.items() if word in text), 0.5)


def sample(array):
    """Enough of an array to keep in the fixture, spread over its rows, columns and channels."""
    return array.flat[np.random.RandomState(0).randint(0, array.size, 150)]
