"""Expected failures. Each message is a sentence that names the cause and the remedy."""

from collections.abc import Sequence


class WeatherbpError(Exception):
    """A failure that the user can mend. `exit_code` follows sysexits.h."""

    exit_code = 1


class UsageError(WeatherbpError):
    """The request makes no sense as given."""

    exit_code = 2


class DataError(WeatherbpError):
    """The data or the model cannot be used."""

    exit_code = 65


class NotFoundError(WeatherbpError):
    """An input does not exist or cannot be opened."""

    exit_code = 66


class WriteError(WeatherbpError):
    """An output cannot be written."""

    exit_code = 73


class RetryError(WeatherbpError):
    """The data is stale or another run holds the lock, so a later run may succeed."""

    exit_code = 75


class ConfigError(WeatherbpError):
    """A setting is unknown, invalid, or makes training diverge."""

    exit_code = 78


def raise_together(failures: Sequence[WeatherbpError]) -> None:
    """Raise any failures as one error, which has the exit code of the first."""
    if failures:
        distinct_messages = dict.fromkeys(map(str, failures))
        raise type(failures[0])("\n".join(distinct_messages))
