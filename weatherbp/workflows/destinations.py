"""Sending a message through apprise. A destination is a secret, so nothing that apprise says of it is passed on."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from weatherbp.errors import ConfigError, RetryError
from weatherbp.settings import Secret

if TYPE_CHECKING:
    from weatherbp.reports.alerts import Message

# A password may hold a dollar sign, so a name without braces is a variable only if it is the whole destination.
_VARIABLE = re.compile(r"\$\{(\w+)\}|\A\$(\w+)\Z")


def variables_in(destination: Secret) -> list[str]:
    """The environment variables that a destination is made from."""
    return [braced or bare for braced, bare in _VARIABLE.findall(destination.reveal())]


def require_ready(destination: Secret, label: str) -> None:
    """Raise if apprise or a variable is missing. This is quick, unlike `require_valid`. `label` names the alert."""
    if find_spec("apprise") is None:
        raise ConfigError(
            "Alerts need apprise. If pipx installed weatherbp, run: pipx inject --include-apps weatherbp apprise. "
            "Otherwise run, in weatherbp's folder: pip install '.[alerts]'"
        )
    for name in variables_in(destination):
        if not os.environ.get(name, "").strip():
            raise ConfigError(
                f"The destination of {label} needs the environment variable {name}, which is not set; "
                "for cron, set it at the top of the crontab."
            )


def require_valid(destination: Secret, label: str) -> None:
    """Raise unless apprise takes the destination. Nothing is sent."""
    _service(destination, label)


def send(message: "Message", destination: Secret, label: str) -> None:
    service = _service(destination, label)
    import apprise

    kind = apprise.NotifyType.WARNING if message.urgent else apprise.NotifyType.INFO
    sent = False
    with _silenced():
        # Told that the body is text, apprise escapes it for a service that shows HTML.
        sent = bool(apprise.Apprise(service).notify(message.body, message.title, kind, apprise.NotifyFormat.TEXT))
    if not sent:
        raise RetryError(
            f"Could not send {label} through {service.service_name}, and the next run will try again. "
            "To see why, run: apprise -vv -b test DESTINATION"
        )


def _service(destination: Secret, label: str) -> Any:
    require_ready(destination, label)
    import apprise

    service = None
    with _silenced():
        url = _VARIABLE.sub(lambda found: os.environ[found[1] or found[2]].strip(), destination.reveal())
        service = apprise.Apprise.instantiate(url)
    if service is None:
        raise ConfigError(
            f"The destination of {label} is not one that apprise can use; write a URL such as ntfys://HOST/TOPIC. "
            "To see why, run: apprise -vv --dry-run -b test DESTINATION"
        )
    return service


@contextmanager
def _silenced() -> Iterator[None]:
    """Drop all log records and exceptions, since those of apprise and its libraries can quote the URL."""
    before = logging.root.manager.disable
    logging.disable(logging.CRITICAL)
    try:
        with suppress(Exception):
            yield
    finally:
        logging.disable(before)
