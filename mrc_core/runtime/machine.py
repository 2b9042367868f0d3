"""The cores and the memory that this process may use. A container sees its host's too."""

import os
from pathlib import Path

import psutil

_MOST_THREADS = 8
_CONTROL_GROUP = Path("/sys/fs/cgroup")


def thread_count() -> int:
    """MRC_THREADS, or the cores."""
    if (asked := os.environ.get("MRC_THREADS", "")).isdecimal() and int(asked):
        return int(asked)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quota = _limit("cpu.max")
    allowed = max(1, round(quota[0] / quota[1])) if quota else _MOST_THREADS
    return min(cores or 1, allowed, _MOST_THREADS)


def memory_bytes() -> int:
    """All of it, and not what is free now: a machine must always get the same reader."""
    return int(min([psutil.virtual_memory().total, *_limit("memory.max")]))


def _limit(name: str) -> list[int]:
    path = _CONTROL_GROUP / name
    words = path.read_text().split() if path.exists() else []
    return [] if "max" in words else list(map(int, words))
