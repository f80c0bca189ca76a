"""Where orders may go, and with what keys. Real money is refused here, before any client exists."""

import os
import re
from dataclasses import dataclass, field

from delphi.errors import BadInput, SourceUnavailable
from delphi.sources.live.settings import key

PAPER = "https://paper-api.alpaca.markets"
# A list of whole spellings, since URL parsers disagree on where the host of an odd address is.
_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_LOOPBACK = rf"https?://(?:localhost|127(?:\.{_OCTET}){{3}}|\[::1\])(?::[1-9]\d{{0,4}})?"
_ALLOWED = re.compile(rf"(?:{re.escape(PAPER)}(?::443)?|(?P<loopback>{_LOOPBACK}))(?:/v2)?/?", re.ASCII | re.IGNORECASE)
# Alpaca's paper keys begin with PK, and its real-money keys with AK.
_REAL_KEY = re.compile(r"AK[A-Z0-9]{16,}")
_ADDRESS = "APCA_API_BASE_URL"
_KEY_NAMES = (("APCA_API_KEY_ID", "APCA_API_SECRET_KEY"), ("ALPACA_API_KEY", "ALPACA_SECRET_KEY"))


@dataclass(frozen=True)
class Access:
    address: str
    key_id: str = field(repr=False)
    secret: str = field(repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "address", paper_address(self.address))
        if _REAL_KEY.fullmatch(self.key_id):
            raise BadInput("The Alpaca key is for real money, and Delphi trades only on paper. Set a paper key (PK…).")

    @classmethod
    def from_environment(cls, address: str | None = None) -> "Access":
        variable = os.environ.get(_ADDRESS, "").strip()
        checked = paper_address(address) if address is not None else paper_address(variable or PAPER, _ADDRESS)
        for names in _KEY_NAMES:
            key_id, secret = map(key, names)
            if key_id and secret:
                return cls(checked, key_id, secret)
        raise SourceUnavailable(f"Alpaca needs a paper account's keys. Set {' and '.join(_KEY_NAMES[0])}.")


def paper_address(address: str, name: str = "The broker's address") -> str:
    """Alpaca's paper host, or a server on this machine. The refusal does not quote what may hold a password."""
    if not (match := _ALLOWED.fullmatch(str(address).strip())):
        raise BadInput(
            f"{name} is refused: Delphi never trades real money. "
            f"Leave it out to use {PAPER}, or give a server on this machine, like http://127.0.0.1:8000."
        )
    return match["loopback"].lower() if match["loopback"] else PAPER
