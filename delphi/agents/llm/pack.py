"""The evidence that one prompt holds: facts and excerpts, most useful first, cut to a number of tokens.

Sentences that give a figure or a cause come first, and cross-references, definitions and tables are left out. The
Director's questions and the Adversary's objections become searches too. Outside text is set in tags, with the brackets
replaced that could close one or pass for a reference.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import filter as matching
from itertools import zip_longest
from typing import NamedTuple

from delphi.agents.llm import excerpts
from delphi.agents.llm.cost import estimate_tokens
from delphi.agents.llm.excerpts import Excerpt, Lookup
from delphi.agents.llm.mask import Mask
from delphi.agents.mind import CompanyBrief
from delphi.evidence.claim import Claim
from delphi.evidence.figures import written
from delphi.evidence.glossary import is_built_in, term
from delphi.evidence.passage import OWN_FORM
from delphi.evidence.quotation import quotable
from delphi.evidence.references import read_out, references
from delphi.evidence.sentences import terms

FOUND_TOKENS = 220
CITED_TOKENS = 90
_HITS = 3
LEADING_FACTS = 6
_DAYS_A_MONTH = 30.4
INERT = str.maketrans("<>{}[]", "‹›()()")


class PackEntry(NamedTuple):
    """`id` and `text` are as the model sees them. `numbers` are those of a passage's sentences that it shows."""

    id: str
    text: str
    numbers: tuple[int, ...] = ()

    @property
    def tokens(self) -> int:
        """Its id is in the reply's schema too."""
        return estimate_tokens(self.text) + estimate_tokens(self.id) + 2


class EvidencePack(NamedTuple):
    facts: tuple[PackEntry, ...] = ()
    passages: tuple[PackEntry, ...] = ()
    tables: tuple[PackEntry, ...] = ()

    def with_found(self, found: "EvidencePack") -> "EvidencePack":
        """With what the tools gave, in place of any entry that says no more."""
        shown = {entry.id: set(entry.numbers) for entry in (*found.facts, *found.passages)}
        facts, passages = (
            [entry for entry in entries if entry.id not in shown or set(entry.numbers) - shown[entry.id]]
            for entries in (self.facts, self.passages)
        )
        return EvidencePack((*facts, *found.facts), (*passages, *found.passages), found.tables)


class EvidenceNeeded(NamedTuple):
    """The facts that a task cannot do without, the claims that it answers, and then what else would help."""

    needed: Sequence[str] = ()
    claims: Sequence[Claim] = ()
    facts: Sequence[str] = ()
    lookups: Sequence[Lookup] = ()


def one_line(text: str) -> str:
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())


def inert(text: str) -> str:
    """Outside text on one line, unable to close a tag, or to pass for a reference or a sentence's number."""
    return one_line(text).translate(INERT)


def build_pack(wants: EvidenceNeeded, brief: CompanyBrief, mask: Mask, tokens: int, for_facts: float) -> EvidencePack:
    """Facts have first call on the share `for_facts` of the tokens, and then on what the passages leave."""
    cited = [cited.removesuffix(".prior") for claim in wants.claims for cited in claim.rests_on]
    listed = [fact_id for pattern in wants.facts for fact_id in matching(brief.evidence.facts, pattern)]
    by_user = (key for key, fact in brief.evidence.facts.items() if fact.is_by_user and not is_built_in(key))
    own = list(by_user) if wants.facts else []
    # The first few of the recipe are what the task is about, so they come before what others have cited.
    wanted = dict.fromkeys((*wants.needed, *listed[:LEADING_FACTS], *cited, *own, *listed))
    ids = [fact_id for fact_id in wanted if is_shown(fact_id, brief)]
    facts = [fact_entry(fact_id, brief, mask) for fact_id in ids]
    least = max(len(set(wants.needed) & set(ids)), 1)
    first = [*facts[:least], *_within(facts[least:], tokens * for_facts - _size(facts[:least]))]
    passages = _passages(_excerpts(wants, brief, tokens), brief, mask, tokens - _size(first))
    rest = _within([entry for entry in facts if entry not in first], tokens - _size(first) - _size(passages))
    return EvidencePack((*first, *rest), tuple(passages))


def banded_pack(bands: Mapping[str, str], brief: CompanyBrief, mask: Mask) -> EvidencePack:
    """Each fact by its band alone, under a label that names no period, so that it reads the same on another day."""
    entries = []
    for fact_id, band in bands.items():
        if is_shown(fact_id, brief):
            alias = mask.alias(fact_id)
            entries.append(PackEntry(alias, f"{{{alias}}} {mask.label(inert(f'{term(fact_id, None).label}: {band}'))}"))
    return EvidencePack(tuple(entries))


def is_shown(fact_id: str, brief: CompanyBrief) -> bool:
    fact = brief.evidence.facts.get(fact_id)
    is_variant = fact_id.endswith((".prior", ".floor", ".ceiling", ".unbounded"))
    return fact is not None and isinstance(fact.value, float) and not is_variant


def fact_entry(fact_id: str, brief: CompanyBrief, mask: Mask, is_outside: bool = False) -> PackEntry:
    """As it would read. Where that leaves out much of its label, as with what the price implies, the label follows.

    With `is_outside`, its label may hold a document's words, as a table's does, and is masked as they are.
    """
    facts, alias = brief.evidence.facts, mask.alias(fact_id)
    label, prior = facts[fact_id].label, facts.get(f"{fact_id}.prior")
    reading = read_out(f"so {{{fact_id}}}", brief.evidence).removeprefix("so ")
    meaning = f" (meaning: {label})" if len(set(terms(label)) - set(terms(f"{reading} {fact_id}"))) > 1 else ""
    earlier = f" (a year earlier: {written(prior)})" if prior and isinstance(prior.value, float) else ""
    is_ours = is_built_in(fact_id) and not (is_outside or fact_id.startswith(("table.", "measure.")))
    masked = mask.label if is_ours else mask.prose
    return PackEntry(alias, f"{{{alias}}} {masked(inert(reading + meaning))}{earlier}")


def _excerpts(wants: EvidenceNeeded, brief: CompanyBrief, tokens: int) -> Iterator[Excerpt]:
    """What the claims cite, each search's best, the digests, and then each search's next."""
    passages = brief.evidence.passages
    for claim in wants.claims:
        for passage in filter(None, map(passages.get, claim.rests_on)):
            quoted = [reference.sentence for reference in references(claim.text) if reference.ids == (passage.id,)]
            yield excerpts.cited(passage, f"{claim.title} {claim.text}", quoted, CITED_TOKENS)
    length = min(FOUND_TOKENS, max(tokens // 8, CITED_TOKENS))
    rounds = zip_longest(*(excerpts.found(lookup, brief.search, length)[:_HITS] for lookup in wants.lookups))
    yield from filter(None, next(rounds, ()))
    yield from (
        Excerpt(passage, tuple(quotable(passage)))
        for passage in passages.values()
        if passage.model_written and wants.lookups
    )
    yield from (excerpt for round_ in rounds for excerpt in round_ if excerpt)


def _passages(offered: Iterable[Excerpt], brief: CompanyBrief, mask: Mask, tokens: int) -> list[PackEntry]:
    """One entry a passage, however many searches found it. A sentence that the filings repeat is shown once."""
    entries: dict[str, PackEntry] = {}
    seen: set[str] = set()
    for passage, numbers in offered:
        said, held = quotable(passage), entries.get(passage.id)
        if not (new := {number: said[number] for number in numbers if said[number] not in seen}):
            continue
        entry = passage_entry(Excerpt(passage, (*(held.numbers if held else ()), *new)), brief, mask)
        if (cost := entry.tokens - (held.tokens if held else 0)) <= tokens:
            entries[passage.id], tokens = entry, tokens - cost
            seen.update(new.values())
    return list(entries.values())


def passage_entry(excerpt: Excerpt, brief: CompanyBrief, mask: Mask) -> PackEntry:
    """Its age says whether its last year is the year of the facts."""
    passage, alias = excerpt.passage, mask.alias(excerpt.passage.id)
    if passage.form == OWN_FORM:
        origin = OWN_FORM
    else:
        age = round((brief.as_of - passage.known_on).days / _DAYS_A_MONTH)
        form = inert(passage.form) if passage.form.endswith(passage.kind) else f"{inert(passage.form)} {passage.kind}"
        origin = f"{'digest of ' * passage.model_written}{form}, {age} months old"
    body = " ".join(f"[{number}] " * bool(number) + mask.prose(inert(line)) for number, line in excerpts.lines(excerpt))
    return PackEntry(
        alias, f'<passage id="{alias}" from="{origin.replace(chr(34), "")}">{body}</passage>', excerpt.numbers
    )


def _size(entries: Iterable[PackEntry]) -> int:
    return sum(entry.tokens for entry in entries)


def _within(entries: Iterable[PackEntry], tokens: float) -> list[PackEntry]:
    taken = []
    for entry in entries:
        if entry.tokens <= tokens:
            taken.append(entry)
            tokens -= entry.tokens
    return taken
