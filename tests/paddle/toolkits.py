"""What the toolkits' own code makes of a picture, given a model's settings."""

import copy
import importlib
import importlib.util
import logging
import os
import sys
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any
from unittest import mock

import cv2
import numpy as np

os.environ["PADDLE_PDX_DISABLE_MODEL_SOURCE_CHECK"] = "True"  # or it would try to reach servers
logging.disable(logging.WARNING)

Settings = dict[str, Any]
# The image with a batch axis, and for a detector im_shape and scale_factor as four numbers.
Prepared = tuple[Any, Any]
PACKAGES = Path(np.__file__).parent.parent


def load(name: str) -> ModuleType:
    """One file of a package. What it imports of Paddle and of its package is stood in for."""
    spec = importlib.util.spec_from_file_location(name, PACKAGES / f"{name.replace('.', '/')}.py")
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    while True:
        try:
            spec.loader.exec_module(module)
            return sys.modules.setdefault(name, module)
        except ModuleNotFoundError as error:
            stand_in(str(error.name))


def stand_in(name: str, **members: Any) -> None:
    sys.modules[name] = mock.MagicMock(__path__=[], __spec__=None, **members)


def unchanged(thing: Any) -> Any:
    return thing


for package in ["paddleocr", "paddleclas", "paddleseg", "ppdet"]:
    stand_in(package)
stand_in("ppdet.core.workspace", serializable=unchanged)
stand_in("paddleseg.cvlibs", **{"manager.TRANSFORMS.add_component": unchanged})
stand_in("paddleseg.transforms", functional=load("paddleseg.transforms.functional"))
load("ppdet.modeling.keypoint_utils")
OCR = {
    name: member
    for file in ["operators", "rec_img_aug", "table_ops"]
    for name, member in vars(load(f"paddleocr.ppocr.data.imaug.{file}")).items()
    if getattr(member, "__module__", "").endswith(file)
}
DETECTION = {
    name: member
    for file in ["operators", "keypoint_operators", "mot_operators"]
    for name, member in vars(load(f"ppdet.data.transform.{file}")).items()
}
# PaddleDetection's package lacks its deployment script, of which PaddleClas has these steps.
DEPLOYED = load("paddleclas.deploy.python.det_preprocess")
CLASSIFICATION = load("paddleclas.deploy.python.preprocess")
SEGMENTATION = load("paddleseg.transforms.transforms")
for name in [name for name, module in sys.modules.items() if isinstance(module, mock.Mock)]:
    del sys.modules[name]


def named_steps(settings: Settings) -> list[tuple[str, Settings]]:
    steps = settings["PreProcess"]["transform_ops"]
    return [(name, keys or {}) for step in steps for name, keys in step.items()]


def paddleocr(settings: Settings, path: str) -> Prepared:
    data = {"image": Path(path).read_bytes()}
    for name, keys in named_steps(settings):
        if not name.endswith("Encode"):
            data = OCR[name](**keys, infer_mode=True)(data)
    return np.array([data["image"]]), None


def paddleclas(settings: Settings, path: str) -> Prepared:
    image = cv2.imread(path)[..., ::-1]
    for name, keys in named_steps(settings):
        image = getattr(CLASSIFICATION, name)(**keys)(image)
    return image[None], None


def ppdet(settings: Settings, path: str) -> Prepared:
    image, data = DEPLOYED.decode_image(path, {"input_shape": [3, 0, 0]})
    for keys in settings["Preprocess"]:
        if (name := keys.pop("type")) in ["Resize", "Permute", "PadStride"]:
            image, data = getattr(DEPLOYED, f"Det{name}")(**keys)(image, data)
        else:
            data = DETECTION[name](**keys)(data | {"image": image})
            image = data["image"]
    return image[None], np.ravel([data["im_shape"], data["scale_factor"]])


def paddleseg(settings: Settings, path: str) -> Prepared:
    steps = settings["Deploy"]["transforms"]
    steps = [getattr(SEGMENTATION, keys.pop("type"))(**keys) for keys in steps]
    return SEGMENTATION.Compose(steps)({"img": path, "gt_fields": []})["img"][None], None


class Fed(Exception):
    """Stops a predictor where it would run its model."""


def paddlex(task: str, settings: Settings, path: str) -> Prepared:
    def feed(x: list[Any]) -> None:
        raise Fed(*x)

    module = importlib.import_module(f"paddlex.inference.models.{task}.predictor")
    [own] = [
        kind
        for name, kind in vars(module).items()
        if name.endswith("RunnerPredictor") and kind.__module__ == module.__name__
    ]
    model = settings["Global"]["model_name"]
    members = {"config": {"PostProcess": {}} | settings, "model_name": model}
    members |= {"runner": staticmethod(feed), "get_vis_font": mock.Mock()}
    members |= {"build_postprocess": mock.Mock()}
    base = importlib.import_module("paddlex.inference.models.predictors").RunnerPredictor
    with mock.patch.object(base, "__init__", return_value=None):
        module.TableLabelDecode = module.MapToMask = mock.Mock()  # type: ignore[attr-defined]
        members["config"]["PostProcess"] |= {"character_dict": []} if "table" in task else {}
        predictor = type(own.__name__, (own,), members)()
    try:
        predictor.process([path] if "keypoint" in task else SimpleNamespace(instances=[path]))
    except Fed as fed:
        if len(fed.args) == 3:
            return fed.args[1], np.ravel([fed.args[0], fed.args[2]])
        return fed.args[0], None
    raise AssertionError("the predictor fed nothing")


def prepare(toolkit: str, settings: Settings, path: Path) -> Prepared:
    """`toolkit` is a package, or one of PaddleX's tasks."""
    settings = copy.deepcopy(settings)
    for function in [paddleocr, paddleclas, ppdet, paddleseg]:
        if function.__name__ == toolkit:
            return function(settings, str(path))
    return paddlex(toolkit, settings, str(path))
