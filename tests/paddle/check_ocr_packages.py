#!/usr/bin/env python3
"""Read a page with unmodified OCR packages, on Scull with no Paddle installed.

The texts, scores and boxes must be those that the same packages gave on Paddle 3.
"""

import argparse
import contextlib
import json
import sys

from environments import CORPUS, ROOT
from ocr_reader import Reader, differences
from ocr_worker import PACKAGES, Job

RECORD = ROOT / "tests" / "fixtures" / "inference" / "pages.json"


def read_page(package: str, paddle: str | None) -> list[dict]:
    job = Job(
        package,
        page=str(CORPUS / "images" / "page.png"),
        detector=str(CORPUS / "models" / "ch_PP-OCRv3_det"),
        classifier=str(CORPUS / "models" / "ch_ppocr_mobile_v2.0_cls"),
        recogniser=str(CORPUS / "models" / "en_number_mobile_v2.0_rec"),
        dictionary=str(CORPUS / "images" / "en_dict.txt"),
        line_height=32,
        threads=1 if paddle else 10,  # PaddleOCR's default
        onednn=not paddle,
    )
    with contextlib.closing(Reader(job, paddle)) as reader:
        return reader.answer()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="*", default=list(PACKAGES), help=", ".join(PACKAGES))
    parser.add_argument("--record", action="store_true", help="first record Paddle's answers anew")
    args = parser.parse_args()
    if unknown := set(args.packages) - set(PACKAGES):
        parser.error(f"there is no package {unknown.pop()}")
    if not CORPUS.is_dir():
        print("SKIPPED: the OCR packages need the published models, which SCULL_CORPUS names")
        return 0

    recorded = json.loads(RECORD.read_bytes())
    if args.record:
        recorded |= {package: read_page(package, "paddle3") for package in args.packages}
        text = json.dumps(recorded, ensure_ascii=False)
        RECORD.write_text(text.replace('{"text"', '\n{"text"').replace(" \n", "\n") + "\n", "utf-8")
    failed = False
    for package in args.packages:
        faults = differences(read_page(package, None), recorded[package])
        print(f"{package}:", "\n".join(faults) or f"Paddle's {len(recorded[package])} lines")
        failed |= bool(faults)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
