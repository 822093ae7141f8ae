"""The command line. This package alone prints and exits."""

import gc
import io
import os
import sys
from typing import Any, TextIO

from weatherbp.errors import WriteError
from weatherbp.parallel import tune_heap


class _StandardFile(io.FileIO):
    """Standard output or error. A write that fails is noted and dropped, so that the run still saves its files."""

    failure: OSError | None = None

    def write(self, content: Any) -> int:
        try:
            return super().write(content)
        except OSError as error:
            self.failure = error
            return len(content)


def _open_standard_files() -> _StandardFile:
    """Make both streams UTF-8 and safe to write to, and return the file behind standard output."""
    # A closed descriptor is filled with one that refuses writes, or the next file to be opened would take its number.
    descriptor = os.open(os.devnull, os.O_RDONLY)
    while descriptor <= 2:
        os.set_inheritable(descriptor, True)
        descriptor = os.open(os.devnull, os.O_RDONLY)
    os.close(descriptor)
    output = _StandardFile(1, "w", closefd=False)
    sys.stdout = _text_stream(output, sys.stdout)
    sys.stderr = _text_stream(_StandardFile(2, "w", closefd=False), sys.stderr)
    return output


def _text_stream(file: _StandardFile, original: Any) -> TextIO:
    if original and file.isatty():  # a Windows console needs Python's own stream
        original.reconfigure(encoding="utf-8", errors="replace")
        return original
    return io.TextIOWrapper(io.BufferedWriter(file), "utf-8", "replace", line_buffering=True)


def run() -> None:
    """The console entry point."""
    # Members and folds take a core each, so BLAS needs no threads of its own; starting them costs time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing pandas makes many objects and no garbage. Not scanning them saves a quarter of a forecast's time.
    gc.set_threshold(200_000)
    tune_heap()
    output = _open_standard_files()
    from weatherbp.cli.main import main

    try:
        main(prog_name="weatherbp")
    except SystemExit as ending:
        sys.stdout.flush()
        if output.failure and not isinstance(output.failure, BrokenPipeError):  # as when `head` has read enough
            sys.stderr.write(f"Error: Cannot write standard output: {output.failure.strerror}. Check where it leads.\n")
            sys.exit(ending.code or WriteError.exit_code)
        raise
    finally:
        gc.freeze()  # this spares the interpreter a last scan of every object as it exits
