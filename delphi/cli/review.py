"""`delphi review`: by flags, or one debate after another at a terminal."""

import shutil
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress

from delphi.api.journal import check_month
from delphi.cli.output import complain, show, show_json
from delphi.errors import BadInput
from delphi.evidence.calls import MAX_COMMENT, Decision
from delphi.journal.review import Docket, decide, dockets, the_docket
from delphi.journal.store import Journal
from delphi.render.review_text import call_lines, side_by_side

_KEYS = {"a": Decision.APPROVED, "r": Decision.REJECTED, "n": Decision.ANNOTATED}
_WORDS = {"approve": "a", "reject": "r", "annotate": "n", "skip": "s", "quit": "q"}
_PROMPT = "\n[a]pprove, [r]eject, a[n]notate, [s]kip or [q]uit? "


def run(options: Namespace) -> int:
    month = check_month(options.month)
    with Journal(options.journal, create=False) as journal:
        for warning in journal.warnings:
            complain(warning)
        if options.approve or options.reject or options.annotate is not None:
            _by_flags(journal, options, month)
            return 0
        found = dockets(journal, options.subject, month)
        queue = [one for one in found if options.all or options.subject or one.decision is None]
        if options.json:
            show_json({"queue": [_document(one) for one in queue]})
        elif not queue:
            show("No debate is waiting for review." + (" --all shows those already decided." if found else ""))
        elif sys.stdin and sys.stdin.isatty() and sys.stdout.isatty():
            with suppress(EOFError):
                _converse(journal, queue, options.reviewer)
        elif options.subject:
            show("\n\n".join(map(_sides, queue)))
        else:
            show("\n".join(call_lines([one.call for one in queue], [one.decision or "waiting" for one in queue])))
            show("Read one with delphi review ID, and add --approve, --reject or --annotate TEXT.")
    return 0


def _by_flags(journal: Journal, options: Namespace, month: str | None) -> None:
    if options.subject is None:
        raise BadInput("A review is of one debate. Give its ticker or id, as in delphi review NVDA --approve.")
    decision = Decision.APPROVED if options.approve else Decision.REJECTED if options.reject else Decision.ANNOTATED
    docket = the_docket(journal, options.subject, month)
    docket = decide(journal, docket, decision, options.annotate or "", options.reviewer)
    if options.json:
        show_json(_document(docket))
    else:
        show(f"{decision.capitalize()} the debate on {docket.call.ticker} of {docket.call.as_of} ({docket.id}).")


def _converse(journal: Journal, queue: Sequence[Docket], reviewer: str | None) -> None:
    """Each answer is kept as it is given, so leaving early loses none."""
    for place, docket in enumerate(queue, 1):
        show(f"\nDebate {place} of {len(queue)}\n{_sides(docket)}")
        while (key := _key()) != "s":
            if key == "q":
                return
            comment = _comment("Comment: " if key == "n" else "Comment, if any: ")
            if comment or key != "n":
                decide(journal, docket, _KEYS[key], comment, reviewer)
                show(f"{_KEYS[key].capitalize()}.")
            if key != "n":
                break


def _key() -> str:
    while True:
        answer = input(_PROMPT).strip().lower()
        if (key := _WORDS.get(answer, answer)) in _WORDS.values():
            return key


def _comment(prompt: str) -> str:
    while len(comment := input(prompt).strip()) > MAX_COMMENT:
        complain(f"A comment holds at most {MAX_COMMENT:,} characters. Shorten it.")
    return comment


def _sides(docket: Docket) -> str:
    return side_by_side(docket, shutil.get_terminal_size().columns)


def _document(docket: Docket) -> dict[str, object]:
    call = docket.call
    return {"ticker": call.ticker, "month": call.month, "verdict": call.verdict, **docket.model_dump(mode="json")}
