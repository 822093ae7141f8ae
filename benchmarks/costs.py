"""What a whole process costs. This takes Linux."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

WEATHERBP = [sys.executable, "-m", "weatherbp"]


@dataclass(frozen=True, order=True)
class Cost:
    """Seconds on the clock and of CPU, with the workers', and the peak megabytes of the largest process."""

    wall: float
    cpu: float
    megabytes: float


def measure(command: Sequence[str | Path], home: Path, *, cores: int = 2, repeats: int = 1) -> Cost:
    """The median of so many runs in the folder `home`, each a fresh process held to so many cores."""
    allowed, costs = sorted(os.sched_getaffinity(0))[:cores], []
    for _ in range(repeats):
        start = time.perf_counter()
        process = subprocess.Popen(
            command,
            cwd=home,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
        )
        messages = process.stderr.read().decode() if process.stderr else ""
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{messages}")
        costs.append(Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return sorted(costs)[repeats // 2]
