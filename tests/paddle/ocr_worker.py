"""Reads a page with a published OCR package, unmodified, in that package's environment.

    ocr_worker.py JOB

JOB is the JSON of a `Job`. The first answer, a line of JSON, is the page's lines. Each line of
input then makes it read the page once more, and is answered with the time and the peak memory.
"""

import json
import os
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import applications

Read = Callable[[], zip]  # gives the text, score and corners of each line


@dataclass
class Job:
    package: str
    page: str
    detector: str
    recogniser: str
    dictionary: str
    classifier: str | None = None  # of upside-down lines
    line_height: int = 48
    threads: int = 1
    engine: str = "paddle"  # RapidOCR's
    onednn: bool = True  # PaddleOCR's default
    shrink: bool = True  # False takes RapidOCR's calls of try_shrink_memory away


def paddlex_folder(model: str, folder: Path, name: str, steps: list, post: dict) -> str:
    """PaddleOCR 3 wants an inference.yml, which models from before its time lack."""
    folder.mkdir()
    for file in Path(model).glob("inference.pd*"):
        (folder / file.name).symlink_to(file.resolve())
    decode = {"DecodeImage": {"img_mode": "BGR", "channel_first": False}}
    settings = {
        "Global": {"model_name": name},
        "PreProcess": {"transform_ops": [decode, *steps]},
        "PostProcess": post,
    }
    (folder / "inference.yml").write_text(json.dumps(settings, ensure_ascii=False), "utf-8")
    return str(folder)


def paddleocr(job: Job, scratch: Path) -> Read:
    from paddleocr import PaddleOCR

    imagenet = {"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225], "order": "hwc"}
    detector = paddlex_folder(
        job.detector,
        scratch / "detector",
        "PP-OCRv4_mobile_det",
        [{"DetResizeForTest": {}}, {"NormalizeImage": imagenet}, {"ToCHWImage": None}],
        {"name": "DBPostProcess"},
    )
    characters = Path(job.dictionary).read_text("utf-8").removesuffix("\n").split("\n")
    recogniser = paddlex_folder(
        job.recogniser,
        scratch / "recogniser",
        "PP-OCRv4_mobile_rec",
        [{"RecResizeImg": {"image_shape": [3, job.line_height, 320]}}],
        {"name": "CTCLabelDecode", "character_dict": characters},
    )
    ocr = PaddleOCR(
        text_detection_model_name="PP-OCRv4_mobile_det",
        text_detection_model_dir=detector,
        text_recognition_model_name="PP-OCRv4_mobile_rec",
        text_recognition_model_dir=recogniser,
        use_doc_orientation_classify=False,
        use_doc_unwarping=False,
        use_textline_orientation=False,
        cpu_threads=job.threads,
        enable_mkldnn=job.onednn,
    )

    def read() -> zip:
        [result] = ocr.predict(job.page)
        return zip(result["rec_texts"], result["rec_scores"], result["rec_polys"], strict=True)

    return read


def paddleocr2(job: Job, _scratch: Path) -> Read:
    from paddleocr import PaddleOCR

    ocr = PaddleOCR(
        det_model_dir=job.detector,
        rec_model_dir=job.recogniser,
        cls_model_dir=job.classifier,
        rec_char_dict_path=job.dictionary,
        rec_image_shape=f"3, {job.line_height}, 320",
        use_angle_cls=True,
    )

    def read() -> zip:
        boxes, lines = zip(*ocr.ocr(job.page)[0], strict=True)
        return zip(*zip(*lines, strict=True), boxes, strict=True)

    return read


def rapidocr(job: Job, scratch: Path) -> Read:
    sys.modules["openvino_telemetry"] = None  # makes it unimportable
    from rapidocr import EngineType, OCRVersion, RapidOCR

    if not job.shrink:
        from paddle.inference import Predictor

        Predictor.try_shrink_memory = lambda self: 0
    settings = {
        "Global.model_root_dir": str(scratch),
        "Rec.rec_keys_path": job.dictionary,
        "Rec.rec_img_shape": [3, job.line_height, 320],
        "EngineConfig.paddle.cpu_math_library_num_threads": job.threads,
        "EngineConfig.onnxruntime.intra_op_num_threads": job.threads,
        "EngineConfig.openvino.inference_num_threads": job.threads,
    }
    for role, model in {"Det": job.detector, "Cls": job.classifier, "Rec": job.recogniser}.items():
        settings[f"{role}.engine_type"] = EngineType(job.engine)
        settings[f"{role}.ocr_version"] = OCRVersion.PPOCRV4
        settings[f"{role}.model_dir" if job.engine == "paddle" else f"{role}.model_path"] = model
    ocr = RapidOCR(params=settings)

    def read() -> zip:
        result = ocr(job.page)
        return zip(result.txts, result.scores, result.boxes, strict=True)

    return read


def rapidocr_paddle(job: Job, _scratch: Path) -> Read:
    """It brings its own models, PP-OCRv4."""
    from rapidocr_paddle import RapidOCR

    ocr = RapidOCR()

    def read() -> zip:
        boxes, texts, scores = zip(*ocr(job.page)[0], strict=True)
        return zip(texts, scores, boxes, strict=True)

    return read


PACKAGES = {f.__name__: f for f in (paddleocr, paddleocr2, rapidocr, rapidocr_paddle)}


def main(job: Job, scratch: Path) -> None:
    # The packages print to standard output, so the answers take a descriptor of their own.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    applications.borrow_paddle()
    read = PACKAGES[job.package](job, scratch)
    lines = [
        {"text": text, "score": round(float(score), 5), "box": [float(v) for p in box for v in p]}
        for text, score, box in read()
    ]
    if job.engine == "paddle":
        applications.check_engine()
    print(json.dumps(lines), file=answers)
    for _ in sys.stdin:
        start, cpu_start = time.perf_counter(), time.process_time()
        read()
        answer = {
            "seconds": time.perf_counter() - start,
            "cpu_seconds": time.process_time() - cpu_start,
            "peak_mib": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        }
        print(json.dumps(answer), file=answers)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        job = Job(**json.loads(sys.argv.pop()))  # PaddleOCR 2 would parse it too
        main(job, Path(folder))
