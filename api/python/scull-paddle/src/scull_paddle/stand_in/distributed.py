"""A process that works alone."""


def get_rank() -> int:
    return 0


def get_world_size() -> int:
    return 1
