#!/usr/bin/env python3
"""Time PyTorch and safetensors on the job of device_bench, and print them side by side."""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from device_timing import median_ms


def time_loading(mebibytes: int, count: int, device: Any) -> dict[str, float]:
    tensors = {f"w{i}": torch.rand((mebibytes << 20) // count // 4) for i in range(count)}
    with tempfile.TemporaryDirectory() as folder:
        pickled, safe = f"{folder}/weights.pt", f"{folder}/weights.safetensors"
        torch.save(tensors, pickled)
        safetensors.torch.save_file(tensors, safe)
        loaders = {
            "torch.load": lambda: torch.load(pickled, device, weights_only=True),
            "safetensors": lambda: safetensors.torch.load_file(safe, str(device)),
        }
        return median_ms(loaders, seconds=2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the JSON that device_bench printed")
    ours = json.loads(parser.parse_args().results.read_text())
    device = torch.device(ours["device"])

    peers = {"the lower ceiling": max(ours["read_ms"], ours["upload_ms"])}
    peers |= time_loading(ours["mebibytes"], ours["tensors"], device)
    print(f"Scull loads {ours['mebibytes']} MiB in {ours['load_ms']:.1f} ms.\n")
    print("| Against | ms | Scull's speed over its |\n|---|---|---|")
    for peer, ms in peers.items():
        print(f"| {peer} | {ms:.1f} | {ms / ours['load_ms']:.2f} |")


if __name__ == "__main__":
    main()
