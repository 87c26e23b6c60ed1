"""CPU time and peak memory."""

import multiprocessing
import re
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Cost:
    cpu_ms: float
    peak_megabytes: float


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """A call's result, and the CPU milliseconds that all threads spent on it."""
    start = time.process_time()
    result = function(*arguments)
    return result, (time.process_time() - start) * 1000


def in_fresh_process(function: Callable[..., Any], *arguments: Any) -> Cost:
    """What a call costs once Python has started and the function's module is imported."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measured, function, *arguments).result()


def print_row(*cells: object) -> None:
    shown = (f"{cell:,.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(shown), "|", flush=True)


def _measured(function: Callable[..., Any], *arguments: Any) -> Cost:
    _, cpu_ms = timed(function, *arguments)
    # getrusage would report the parent's peak where that is higher.
    (kilobytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return Cost(cpu_ms, int(kilobytes) / 1024)
