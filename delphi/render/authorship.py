"""Who wrote a result's words, who checked them, and how to tell the kinds of sentence apart."""

from markupsafe import Markup

from delphi.evidence.claim import USER, claims_in
from delphi.evidence.note import NoteData
from delphi.evidence.usage import RULES, Usage
from delphi.text import listed

_AGENT = "the user's "
_BY_RULES = "Written by rules, with no language model."
_OWN_CALL = "The call and its thesis are the analyst’s own. The rest is written"
_RULES_KEY = "Words with no figure or quotation are their opinion."
_RULES_PAGE_KEY = Markup("<i>Italics</i> are their opinion.")
_KEY = (
    "Figures and quotations are written by code. A paraphrase marked as checked has its source’s sentence with it. "
    "Opinion is marked, and has no source."
)
_PAGE_KEY = Markup(
    "Figures and quotations are written by code. <span class=checked><small>Checked</small></span> marks a paraphrase "
    "shown with its source’s sentence. <i>Italics</i> are opinion, which has no source."
)


def is_by_rules(usage: Usage, result: object = ()) -> bool:
    """Whether the rules played every role. A person may still have added words of their own."""
    return usage.mind == RULES and all(claim.author in (None, USER) for _, claim in claims_in(result))


def byline(usage: Usage, result: object = ()) -> str:
    return _written_by(usage, result) + _users_words(result)


def text_key(usage: Usage, result: object = ()) -> str:
    """The byline and the key, for Markdown and plain text."""
    return f"{_written_by(usage, result)} {_RULES_KEY if is_by_rules(usage, result) else _KEY}{_users_words(result)}"


def page_key(usage: Usage, result: object = ()) -> Markup:
    if is_by_rules(usage, result):
        return Markup("{} {}{}").format(_written_by(usage, result), _RULES_PAGE_KEY, _users_words(result))
    return Markup("<b>{}</b> {}{}").format(_written_by(usage, result), _PAGE_KEY, _users_words(result))


def journal_key(mind: str) -> str:
    """The journal keeps the mind that made a call, and not its auditor."""
    if mind == RULES:
        return f"{_BY_RULES} {_RULES_KEY}"
    return f"Written by a model or an agent ({mind}). Only words marked as checked were checked against a source."


def _written_by(usage: Usage, result: object) -> str:
    written = _BY_RULES if is_by_rules(usage, result) else f"Written by {_writers(usage)}. {_checker(usage)}"
    return written.replace("Written", _OWN_CALL, 1) if isinstance(result, NoteData) and result.call else written


def _users_words(result: object) -> str:
    has_any = (isinstance(result, NoteData) and result.sections) or any(
        claim.author == USER for _, claim in claims_in(result)
    )
    return " The user’s own words are marked." if has_any else ""


def _writers(usage: Usage) -> str:
    """A user's own mind reports its own usage, and names a model only by saying whether it was anonymised."""
    players = list(dict.fromkeys(usage.roles.values())) or [usage.mind]
    agents = [player.removeprefix(_AGENT) for player in players if player.startswith(_AGENT)]
    others = [player for player in players if player != RULES and not player.startswith(_AGENT)]
    models, agents = (others, agents) if usage.anonymised is not None else ([], [*agents, *others])
    kinds = ((models, "a language model", "language models"), (agents, "the user’s agent", "the user’s agents"))
    writers = [f"{several if names[1:] else single} ({', '.join(names)})" for names, single, several in kinds if names]
    return listed([*writers, *["rules"] * (RULES in players)]) if writers else "the user’s agent"


def _checker(usage: Usage) -> str:
    if usage.auditor is None:
        return "Nobody checked its words against their sources."
    if usage.auditor.failure:
        return f"The Auditor ({usage.auditor.name}) failed, so nobody checked its words against their sources."
    return f"The Auditor ({usage.auditor.name}) checked its statements of fact against their sources."
