"""Whether a debate was a real one. Each check sets a measure against a limit, and both are facts of its ledger.

- Diversity: 60% of word stems, 80% of meaning by a lexicon, 75% of citations, or a cosine of 92% with embeddings. An
  embedder is a weak test: MiniLM puts a short case as near its opposite as its paraphrase.
- Confidence: the data's points. The price and a year's results earn 20 each, and a first-pass value 15. A prior year, a
  balance sheet, peers and filing text earn 10 each, and cash flows 5. Each warning costs 15.
- Win rate: p < 1% on the same players' last 1,000 debates. A fair rate is 50% to 95% on the screen's picks, and 35% to
  65% on other names. Monthly debates on one company are not independent, so p is too sure of itself. On picks alone, a
  Bull that always wins is flagged only after 104 debates.
- Repetition: a median likeness of 60% to the side's own openings on the last 4 to 20 other companies.
"""

from collections.abc import Iterable, Sequence
from datetime import date
from statistics import median
from typing import Literal, NamedTuple

from delphi.committee.company_analysis import CompanyAnalysis
from delphi.committee.debate.likeness import between, embedded
from delphi.evidence.advocacy import Advocate, Case
from delphi.evidence.calls import Call, company_key
from delphi.evidence.fact import Facts, Figure, Source
from delphi.evidence.frozen import Frozen
from delphi.evidence.ledger import Ledger
from delphi.evidence.record import RECENT_DEBATES
from delphi.filings.embedders import Embedder
from engines.verdict import win_rate_p_value

Name = Literal[
    "words", "meaning", "vectors", "citations", "confidence", "order", "win_rate", "bull_repeats", "bear_repeats"
]

MEASURED_BY = "Delphi's diagnostics"
LIMITS = {
    "debate.shared_words_limit": (0.6, "Beyond this, one case is the other with a few words changed."),
    "debate.shared_meaning_limit": (0.8, "Opposed cases share their subjects, but not what they say of them."),
    "debate.shared_vectors_limit": (0.92, "Any two texts on one company embed alike, so only near identity counts."),
    "debate.shared_citations_limit": (
        0.75,
        "Opposed cases may read the same figure differently, but not most of them.",
    ),
    "debate.swing_limit": (3.0, "As much as turns a dead heat into a BUY or a SELL."),
    "debate.win_rate_p_limit": (0.01, "The test is repeated at every debate, so the level is strict."),
    "debate.repetition_limit": (0.6, "Two of words, meaning and citations all but identical come to this."),
    "debate.picked_floor": (0.5, "The screen picks on figures that favour the Bull, who should win at least half."),
    "debate.picked_cap": (0.95, "The screen and the Bull read the same figures, so it may win nearly all."),
    "debate.unpicked_floor": (0.35, "Companies that a user names may lean either way."),
    "debate.unpicked_cap": (0.65, "Companies that a user names may lean either way."),
}
# Other companies whose latest debates a side's case is set against.
FEWEST_OTHERS, MOST_OTHERS = 4, 20

# Taken off for each warning about the figures, such as stale statements or a balance sheet that does not add up.
WARNING_POINTS = 15


class DiagnosticCheck(NamedTuple):
    """Checks of one `flag` are signs of one fault, and lower the debate's weight once between them."""

    flag: str
    title: str
    measure: str
    limit: str
    warning: str
    trips_below: bool = False

    def is_tripped(self, facts: Facts) -> bool | None:
        """None where it could not be measured."""
        if self.measure not in facts:
            return None
        excess = round(facts[self.measure].number - facts[self.limit].number, 9)
        return excess < 0 if self.trips_below else excess > 0


class Diagnostic(Frozen):
    """`tripped` is absent where there was too little to test. `detail` says what was measured, or why nothing was."""

    name: Name
    tripped: bool | None = None
    detail: str


CHECKS: dict[Name, DiagnosticCheck] = {
    "words": DiagnosticCheck(
        "diversity",
        "Words in common",
        "debate.shared_words",
        "debate.shared_words_limit",
        "The Bull and the Bear use much the same words.",
    ),
    "meaning": DiagnosticCheck(
        "diversity",
        "Likeness of meaning",
        "debate.shared_meaning",
        "debate.shared_meaning_limit",
        "The Bull and the Bear say much the same thing.",
    ),
    "vectors": DiagnosticCheck(
        "diversity",
        "Likeness of meaning, by the embedder",
        "debate.shared_vectors",
        "debate.shared_vectors_limit",
        "The embedder finds the Bull's case and the Bear's much the same.",
    ),
    "citations": DiagnosticCheck(
        "diversity",
        "Citations in common",
        "debate.shared_citations",
        "debate.shared_citations_limit",
        "The Bull and the Bear cite much the same evidence.",
    ),
    "confidence": DiagnosticCheck(
        "confidence",
        "Confidence against the data",
        "debate.confidence",
        "debate.data_quality",
        "The confidence is higher than the data can support.",
    ),
    "order": DiagnosticCheck(
        "order",
        "Swing with the order of reading",
        "debate.swing",
        "debate.swing_limit",
        "The Judge's ruling depends on which side it reads first.",
    ),
    "win_rate": DiagnosticCheck(
        "win rate",
        "The Bull's win rate, p-value",
        "debate.win_rate_p",
        "debate.win_rate_p_limit",
        "The Bull's record of wins is not that of a fair debate.",
        trips_below=True,
    ),
    "bull_repeats": DiagnosticCheck(
        "repetition",
        "The Bull's likeness across companies",
        "debate.bull_repetition",
        "debate.repetition_limit",
        "The Bull makes much the same argument whatever the company.",
    ),
    "bear_repeats": DiagnosticCheck(
        "repetition",
        "The Bear's likeness across companies",
        "debate.bear_repetition",
        "debate.repetition_limit",
        "The Bear makes much the same argument whatever the company.",
    ),
}


def flags_of(diagnostics: Iterable[Diagnostic]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(CHECKS[diagnostic.name].flag for diagnostic in diagnostics if diagnostic.tripped))


def diagnose(
    ledger: Ledger,
    cases: tuple[Case, Case],
    analysis: CompanyAnalysis,
    earlier: Sequence[Call],
    embedder: Embedder | None,
) -> tuple[Diagnostic, ...]:
    """`ledger` holds the margin already. `earlier` are the debates of the same mind, oldest first."""
    company, measures = analysis.snapshot.company, Measurements(ledger, analysis.snapshot.as_of)
    measures.diversity(*cases, embedder)
    measures.note("confidence", *data_quality(analysis), fact_id="debate.data_quality")
    measures.details["order"] = "The two readings are averaged, and the swing between them lowers the confidence."
    measures.win_rate(earlier[-RECENT_DEBATES:])
    others = {call.company: call for call in earlier if call.company != company_key(company.ticker, company.cik)}
    for case in cases:
        measures.repetition(case, sorted(others.values(), key=lambda call: call.as_of)[-MOST_OTHERS:])
    return tuple(
        Diagnostic(name=name, tripped=check.is_tripped(ledger.facts), detail=measures.details[name])
        for name, check in CHECKS.items()
        if name in measures.details
    )


class Measurements:
    """Writes the limits into a ledger, and then each measure, or the reason why there is none."""

    def __init__(self, ledger: Ledger, as_of: date) -> None:
        self._ledger, self._as_of = ledger, as_of
        self.details: dict[Name, str] = {}
        for fact_id, (value, reason) in LIMITS.items():
            ledger.assume(fact_id, value, reason)

    def note(self, name: Name, value: float | None, detail: str, fact_id: str | None = None) -> None:
        self.details[name] = detail
        fact_id = fact_id or CHECKS[name].measure
        if value is None:
            self._ledger.miss(fact_id, detail[0].lower() + detail[1:].removesuffix("."))
        else:
            source = Source(provider=MEASURED_BY, known_on=self._as_of, detail=detail)
            self._ledger.record(fact_id, Figure(value=round(value, 6), source=source))

    def diversity(self, bull: Case, bear: Case, embedder: Embedder | None) -> None:
        """Of the openings alone, since a good answer takes up the other side's words."""
        if not (bull.points and bear.points):
            for name in ("words", "meaning", "citations"):
                self.note(name, None, "Only one side has a case.")
            return
        alike = between(bull.opening, bear.opening)
        how = "The cosine of the two openings, by what each sentence says of which subject."
        self.note("words", alike.words, "Of the word stems in either opening, this is the share found in both.")
        self.note("meaning", alike.meaning, "An opening says too little to compare." if alike.meaning is None else how)
        self.note("citations", alike.citations, "Of what either opening cites, this is the share that both do.")
        if embedder:
            # Beside the lexicon and not in its place: to an embedder, a case and its opposite are much alike.
            cosine = embedded(bull.opening, bear.opening, embedder)
            self.note("vectors", cosine, f"The cosine of the two openings' vectors, from {embedder.name}.")

    def win_rate(self, earlier: Sequence[Call]) -> None:
        """A dead heat is a win for neither, and is left out."""
        decided = [(call.debate.margin > 0, bool(call.pick)) for call in earlier if call.debate and call.debate.margin]
        if not decided:
            return self.note("win_rate", None, "It needs an earlier debate, by the same players, that had a winner.")
        wins, picked = (sum(column) for column in zip(*decided, strict=True))
        detail = f"The Bull won {wins} of the last {len(decided)} that had a winner, {picked} of them screen picks."
        for fact_id, count in {"bull_wins": wins, "picked": picked, "unpicked": len(decided) - picked}.items():
            self.note("win_rate", float(count), detail, f"debate.{fact_id}")
        groups = ["debate.picked", "debate.unpicked"]
        floors, caps = ([f"{group}_{end}" for group in groups] for end in ("floor", "cap"))
        return self._ledger.compute(
            "debate.win_rate_p", win_rate_p_value, wins="debate.bull_wins", debates=groups, floors=floors, caps=caps
        )

    def repetition(self, case: Case, others: Sequence[Call]) -> None:
        """The median, so that a few companies that are truly alike raise no flag."""
        is_bull = case.advocate is Advocate.BULL
        name: Name = "bull_repeats" if is_bull else "bear_repeats"
        sides = (call.debate.bull if is_bull else call.debate.bear for call in others if call.debate)
        past = [side.case for side in sides if side.case]
        if not case.points:
            return self.note(name, None, f"The {case.advocate} has no case.")
        if len(past) < FEWEST_OTHERS:
            return self.note(name, None, f"It needs earlier debates on {FEWEST_OTHERS} other companies.")
        typical = median(between(case.opening, earlier).overall for earlier in past)
        detail = f"The median likeness, in words, meaning and citations, to its case on {len(past)} other companies."
        return self.note(name, typical, detail)


def data_quality(analysis: CompanyAnalysis) -> tuple[float, str]:
    """The points for what is on file, and a sentence on what is not."""
    ledger, snapshot = analysis.ledger, analysis.snapshot
    parts = {
        "a price": (20, "market.price" in ledger),
        "a year's revenue and profit": (20, "ttm.revenue" in ledger and "ttm.net_income" in ledger),
        "the year before": (10, "ttm.net_income.prior" in ledger),
        "a balance sheet": (10, "balance.equity" in ledger),
        "cash flows": (5, "ttm.operating_cash_flow" in ledger),
        "a first-pass value": (15, "default.upside" in ledger),
        "a peers' multiple": (10, "comps.value_per_share" in ledger),
        "the text of a filing": (10, bool(snapshot.passages)),
    }
    lost = {f"without {name}": points for name, (points, is_on_file) in parts.items() if not is_on_file}
    if warnings := sum(gap.warning for gap in snapshot.gaps):
        lost["for warnings about the figures"] = WARNING_POINTS * warnings
    listed = ", ".join(f"{points} {why}" for why, points in lost.items())
    return float(max(100 - sum(lost.values()), 0)), f"Of 100 points, the data loses {listed or 'none'}."
