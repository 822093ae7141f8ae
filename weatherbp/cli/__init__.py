"""The command line. This package alone prints and exits."""

import gc
import os
import sys


def run() -> None:
    """The console entry point."""
    # Members and folds take a core each, so BLAS needs no threads of its own; starting them costs time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing pandas makes many objects and no garbage. Not scanning them saves a quarter of a forecast's time.
    gc.set_threshold(200_000)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    from weatherbp.cli.main import main

    try:
        main(prog_name="weatherbp")
    finally:
        gc.freeze()  # this spares the interpreter a last scan of every object as it exits
