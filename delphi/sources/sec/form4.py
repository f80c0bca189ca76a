"""Parses a Form 4, in which an insider reports changes in what they own."""

import re
from datetime import date
from typing import NamedTuple
from xml.etree import ElementTree
from xml.parsers.expat import ExpatError

from delphi.files.limits import FORM4_CHARACTERS
from delphi.files.markup import stream_xml
from delphi.sources.replies import Malformed, cik_number, day
from delphi.sources.tables import decimal

_NOT_COMMON = re.compile(r"\b(preferred|preference|notes?|debentures?|bonds?)\b", re.IGNORECASE)


class Dealing(NamedTuple):
    """A line of the form's first table. `code` is the SEC's: P a purchase, S a sale, G a gift, and so on."""

    day: date
    code: str
    shares: float | None
    price: float | None
    held_after: float | None


class Form4(NamedTuple):
    """`amends` is the day on which the form that this one corrects was filed."""

    issuer: int
    owners: frozenset[int]
    amends: date | None
    dealings: tuple[Dealing, ...]


def parse_form4(document: str) -> Form4:
    """The dealings in common shares. Options, preferred shares and debt are left out."""
    if len(document) > FORM4_CHARACTERS:
        raise Malformed(f"it is longer than the limit of {FORM4_CHARACTERS:,} characters")
    try:
        stream_xml(document.lstrip(), builder := ElementTree.TreeBuilder())
    except ExpatError as error:
        raise Malformed("it is cut short or is not XML") from error
    root = builder.close()
    if root.tag != "ownershipDocument":
        raise Malformed("it is not an insider's report")
    original = _cell(root, "dateOfOriginalSubmission")
    return Form4(
        issuer=cik_number(_cell(root, "issuer/issuerCik"), "the issuer's number"),
        owners=frozenset(cik_number(owner.text, "an owner's number") for owner in root.iter("rptOwnerCik")),
        amends=_day(original) if original else None,
        dealings=tuple(
            _dealing(line)
            for line in root.iter("nonDerivativeTransaction")
            if not _NOT_COMMON.search(_cell(line, "securityTitle/value"))
        ),
    )


def _dealing(line: ElementTree.Element) -> Dealing:
    return Dealing(
        day=_day(_cell(line, "transactionDate/value")),
        code=_cell(line, "transactionCoding/transactionCode"),
        shares=decimal(_cell(line, "transactionAmounts/transactionShares/value"), "a number of shares"),
        price=decimal(_cell(line, "transactionAmounts/transactionPricePerShare/value"), "a price"),
        held_after=decimal(_cell(line, "postTransactionAmounts/sharesOwnedFollowingTransaction/value"), "a holding"),
    )


def _cell(node: ElementTree.Element, path: str) -> str:
    return (node.findtext(path) or "").strip()


def _day(written: str) -> date:
    """XML lets a date end in a time zone, as in 2025-01-10-05:00."""
    return day(written[:10], "a date")
