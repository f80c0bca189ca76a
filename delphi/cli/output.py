"""What the command line prints."""

import json
import os
import re
import sys

from delphi.errors import AuditFailed, DelphiError
from delphi.terminal import printable

AUDIT_FAILED = AuditFailed.exit_code
_SECRET_NAME = re.compile(r"(KEY|KEY_ID|SECRET|TOKEN|PASSWORD)$")
_PASSWORD = re.compile(r"(?<=://)([^\s/:@]*:)[^\s/]+(?=@)|(\bpassword=)[^\s&]+")
# Anything shorter is a placeholder, and blanking it would garble ordinary words.
_SHORTEST_SECRET = 8


def without_secrets(text: str) -> str:
    """The last line of defence: it hides the environment's keys, and any password in an address."""
    for name, value in os.environ.items():
        if _SECRET_NAME.search(name) and len(value.strip()) >= _SHORTEST_SECRET:
            text = text.replace(value.strip(), "[key]")
    return _PASSWORD.sub(r"\1\2***", text)


def complain(problem: Exception | str, about: str = "") -> None:
    """One line on stderr, whatever the message quotes. It names what it is `about`, if the message does not."""
    if not isinstance(problem, DelphiError | str):
        problem = f"unexpected {type(problem).__name__}: {problem}. Run again with --debug for the traceback."
    if about.lower() not in str(problem).lower():
        problem = f"{about}: {problem}"
    print(f"delphi: {printable(' '.join(without_secrets(str(problem)).split()))}", file=sys.stderr)


def tell(progress: str) -> None:
    print(printable(progress.rstrip()), file=sys.stderr, flush=True)


def show(text: str) -> None:
    print("\n".join(map(printable, text.splitlines())))


def show_json(document: object) -> None:
    print(json.dumps(document, indent=1, allow_nan=False))
