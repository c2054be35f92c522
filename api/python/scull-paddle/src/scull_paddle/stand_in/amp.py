"""Scull computes in float32."""


def is_float16_supported(device: str | None = None) -> bool:
    return False


def is_bfloat16_supported(device: str | None = None) -> bool:
    return False
