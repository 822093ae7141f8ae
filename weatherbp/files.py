"""Writing files so that a reader, a kill or a full disk never meets half of one."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from weatherbp.errors import UsageError, WriteError


@contextmanager
def replacing(path: str | Path) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path`, with its permissions, only once it is whole and on disk."""
    try:
        if Path(path).exists() and not Path(path).is_file():  # a device or a pipe, such as /dev/stdout
            with Path(path).open("wb") as file:
                yield file
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
        try:
            with draft.open("xb") as file:
                with suppress(FileNotFoundError):
                    draft.chmod(stat.S_IMODE(target.stat().st_mode))
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise WriteError(f"Cannot write {path}: {error.strerror}. Check the path, permissions and space.") from None


def write_text(path: str | Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode("utf-8", "replace"))


def refuse_overwrite(outputs: Iterable[str | Path], inputs: Iterable[str | Path]) -> None:
    """Raise if an output is one of the inputs, under any name."""
    existing = [path for path in inputs if Path(path).exists()]
    for output in outputs:
        if Path(output).exists() and any(Path(output).samefile(path) for path in existing):
            raise UsageError(f"{output} is an input of this run and would be overwritten; choose another output.")
