"""Notes of every shape that a page must set, made without the reference data."""

from datetime import date

from delphi import research
from delphi.agents.rules import RuleMind
from delphi.evidence.claim import Claim, SourceSentence
from delphi.evidence.passage import Passage
from delphi.evidence.sentences import sentences
from delphi.evidence.snapshot import Gap
from delphi.evidence.support import attributed, with_sources
from delphi.evidence.usage import AuditorWork, Usage
from tests.acme import BALANCE, FLOWS, acme, figure, peer, run
from tests.desk.past import three_years
from tests.equity_companies import lender, trust

HOSTILE = "<img src=x onerror=alert(1)></aside></body>\"'&amp; **bold** [link](http://evil.test) | `code` {{ 7 * 7 }}"
QUOTED = "We may not be able to replace it."
FILING = Passage(
    id="10-K.1A.7",
    title="Our suppliers are few",
    section="Item 1A. Risk Factors",
    text=f"Our suppliers are few\nWe buy most parts from a single maker. {QUOTED}\nNo other is known.",
    model_written=False,
    form="10-K",
    accession="0000000001-26-000007",
    known_on=date(2026, 2, 2),
)
QUOTING = Claim(
    title="Supply is thin",
    text=f"The filing warns: {{quote:{FILING.id}#{sentences(FILING.text).index(QUOTED) + 1}}}",
    citations=(FILING.id,),
)
MODEL_USAGE = Usage(
    mind="language models",
    roles={"director": "local/large", "adversary": "local/small"},
    calls=14,
    reasks=2,
    input_tokens=123_456,
    output_tokens=7_890,
    cost=1.234,
    anonymised=False,
)


class Unfounded(RuleMind):
    """Writes a figure of its own, and will not take it back."""

    claim = Claim(text="Margins are 60%.", citations=("ratio.operating_margin",))

    def synthesise(self, brief):
        return super().synthesise(brief).model_copy(update={"thesis": (self.claim,)})

    def revise(self, rejected, brief):
        return [self.claim] * len(rejected)


def bank():
    return run(lender())


def reit():
    return run(trust())


def abroad():
    """Accounts in euros, and a quote in pence."""
    snapshot = acme(price=2400.0, name="Société Acmé", currency="EUR")
    market = snapshot.market.model_copy(update={"currency": "GBp", "exchange_rate": figure(1.2)})
    company = snapshot.company.model_copy(update={"ticker": "ACME.L", "domicile": "GB"})
    return run(snapshot.model_copy(update={"market": market, "company": company}))


def sparse():
    """Revenue and profit, and little else."""
    flows = dict.fromkeys(FLOWS.keys() - {"revenue", "net_income"})
    sheet = dict.fromkeys(BALANCE)
    return run(acme(flows=flows, prior=flows, past=flows, balance=sheet, prior_balance=sheet, macro={}))


def vetoed():
    return run(mind=Unfounded())


def modelled(passage=FILING, claim=QUOTING, usage=MODEL_USAGE, **fields):
    """As a language model leaves a note: a quotation from a filing, and a bill."""
    note = run(acme(**fields))
    changes = {
        "company": note.company.model_copy(update={"cik": 1}),
        "synthesis": note.synthesis.model_copy(update={"thesis": (claim,), "variant_view": None}),
        "passages": {passage.id: passage},
        "usage": usage,
    }
    return note.model_copy(update=changes)


def hostile():
    """Markup wherever a source, a user or a model can put text."""
    rivals = [peer(ticker, 15) for ticker in "ABC"]
    rivals[0] = rivals[0].model_copy(update={"company": rivals[0].company.model_copy(update={"name": f"P {HOSTILE}"})})
    text = f"K {HOSTILE}. C {HOSTILE}\n\n# Heading\n- item"
    claim, auditor = Claim(title=f"T {HOSTILE}", text=text, citations=(FILING.id,)), AuditorWork(name=f"U {HOSTILE}")
    note = modelled(
        FILING.model_copy(update={"title": HOSTILE, "section": f"S {HOSTILE}", "text": f"# Q {HOSTILE}\n- {HOSTILE}"}),
        with_sources(attributed(claim, f"A {HOSTILE}"), {0: [SourceSentence(passage=FILING.id, text=f"R {HOSTILE}")]}),
        MODEL_USAGE.model_copy(update={"roles": {"director": f"M {HOSTILE}"}, "auditor": auditor}),
        name=f"N {HOSTILE}",
        gaps=(Gap(topic="News", reason=f"G {HOSTILE}"), Gap(topic="Price", reason=f"1. W {HOSTILE}", warning=True)),
        peers=tuple(rivals),
    )
    price = note.facts["market.price"]
    source = price.source.model_copy(update={"provider": f"V {HOSTILE}", "detail": f"D {HOSTILE}"})
    return note.model_copy(update={"facts": note.facts | {"market.price": price.model_copy(update={"source": source})}})


def overridden():
    return run(wacc=0.09)


def called():
    """An analyst's own call, with markup wherever they can put text."""
    scenario = {"name": f"S {HOSTILE}", "probability": 0.3, "text": HOSTILE, "set": {"target_margin": 0.1}}
    condition = {"text": f"- {HOSTILE}", "fact": "fy.operating_margin", "below": "15%"}
    call = {"analyst": HOSTILE, "rating": "sell", "target": {"multiple": 12, "on": "ebitda", "year": 2027}}
    call |= {"thesis": [f"# {HOSTILE}", "Sales of {ttm.revenue} are enough."], "scenarios": [scenario]}
    return research(acme(), assumptions={"call": call | {"conditions": [condition]}}, overrides={"wacc": 0.09})


def followed():
    return three_years()[2]


SAMPLES = {
    make.__name__: make
    for make in (bank, reit, abroad, sparse, vetoed, modelled, hostile, overridden, called, followed)
}
