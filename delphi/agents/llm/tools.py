"""What a model may ask for before it answers: a search, a passage, a table, a fact or a rerun.

Every tool is a look-up in the company's own passages and facts, which are already in memory. None opens a file or an
address, and none changes the desk's ledger.

`search` gives the best sentences of three passages, and a list of their tables. `read` gives a passage's sentences and
tables. `table` gives up to 24 rows and 5 columns, and each cell is then a fact that a claim or a scenario can name.
`fact` takes an id, or the words of a label. A rerun needs the company to have been valued.

Fundamentals has up to three rounds before its view and one before its rebuttals, and the Adversary three before its
objections. The rounds end when one asks for nothing new. Requests are ordinary JSON replies, so they work with every
provider and pass through the cache and the budget. The trail omits any quantity that the model wrote.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, cast

from pydantic import BaseModel

from delphi.agents.llm import excerpts
from delphi.agents.llm.cost import estimate_tokens
from delphi.agents.llm.excerpts import Excerpt, recipes
from delphi.agents.llm.mask import Mask
from delphi.agents.llm.pack import EvidenceNeeded, EvidencePack, PackEntry, fact_entry, inert, is_shown, passage_entry
from delphi.agents.llm.replies import ScenarioDraft
from delphi.agents.llm.task import Task, TaskReply
from delphi.agents.llm.validation import ReplyValidator
from delphi.agents.mind import Brief
from delphi.agents.rules.answers import keeps_rating
from delphi.agents.rules.reader import Reader
from delphi.evidence.boundary import breaches
from delphi.evidence.judgments import Scenario
from delphi.evidence.passage import Passage, SectionKind
from delphi.evidence.quotation import quotable
from delphi.evidence.sentences import terms
from delphi.evidence.trail import LONGEST_WORDS, Tool, ToolCall
from delphi.filings.cells import CompanyTables, PassageTable
from delphi.valuation.scenarios import refusal

# What the answers of one round may hold, and how many requests it takes.
ROUND_TOKENS, MOST_REQUESTS, MOST_RERUNS = 2000, 4, 2
_HITS, _HIT_TOKENS, _FACTS_FOUND = 3, 80, 6
_MOST_ROWS, _MOST_COLUMNS, _ROWS_LISTED, _TABLES_LISTED = 24, 5, 5, 3
# Workings that no claim would cite.
_UNLISTED = re.compile(r"(?:fit|predictor|grid|scenario|constant|simulation|correlation|step|quarters|default\.\w+)\.")


class ToolRequest(BaseModel):
    tool: Literal["search", "read", "table", "fact"]
    about: str


class RequestsReply(TaskReply[None]):
    requests: list[ToolRequest] = []

    def read(self, review: ReplyValidator) -> None:
        """It makes no claim."""


class RequestsAndRerunsReply(RequestsReply):
    reruns: list[ScenarioDraft] = []


class Toolbox:
    """The tools of one task. `trail` is for the note."""

    def __init__(self, task: Task[Any], mask: Mask) -> None:
        self._task, self._mask, self._brief = task, mask, cast(Brief, task.brief)
        self.trail: list[ToolCall] = []
        self._asked: set[object] = set()
        self._figures: list[str | Scenario] = []
        self._facts: dict[str, PackEntry] = {}
        self._passages: dict[str, PackEntry] = {}
        self._tables: dict[str, PackEntry] = {}
        self._log: list[str] = []
        self._room = 0

    def next_round(self, rounds_left: int) -> Task[None]:
        """A shorter prompt than the task's own, which asks only what the model wants to see."""
        task, may_rerun = self.informed(), "valuation.band" in self._brief.evidence.facts
        recipe = recipes(self._brief.company.kind)["tools"]
        return Task(
            template="tools",
            system="asking",
            role=task.role,
            brief=task.brief,
            reply=RequestsAndRerunsReply if may_rerun else RequestsReply,
            recipe=recipe,
            wants=EvidenceNeeded(facts=(*recipe.facts, *task.wants.facts)),
            counts={"requests": (0, MOST_REQUESTS, MOST_REQUESTS), "reruns": (0, MOST_RERUNS, MOST_RERUNS)},
            given={**task.given, "log": tuple(self._log), "rounds_left": rounds_left, "may_rerun": may_rerun},
            found=task.found,
        )

    def informed(self) -> Task[Any]:
        """The task, with all that the tools have given."""
        parts = (self._facts, self._passages, self._tables)
        return replace(self._task, brief=self._brief, found=EvidencePack(*(tuple(part.values()) for part in parts)))

    def answer(self, reply: RequestsReply) -> bool:
        """False if the reply asked for nothing new."""
        before, self._room = len(self.trail), ROUND_TOKENS
        tools = {Tool.SEARCH: self._search, Tool.READ: self._read, Tool.TABLE: self._table, Tool.FACT: self._fact}
        for draft in getattr(reply, "reruns", [])[:MOST_RERUNS]:
            if self._is_new(scenario := draft.scenario(self._mask)):
                self._rerun(scenario)
        for request in reply.requests[:MOST_REQUESTS]:
            tool, about = Tool(request.tool), inert(request.about[:LONGEST_WORDS].strip("{} "))
            if about and self._is_new((tool, about)):
                # As it was written: masking the model's own words would tell it which of its guesses is right.
                self._log.append(f"{tool} {about}:")
                found = tuple(tools[tool](request.about[:LONGEST_WORDS].strip("{} ")))
                self._log[-1] += " shown." if found else " nothing. Copy an id exactly, or try other words."
                is_worded = tool is Tool.SEARCH or (tool is Tool.FACT and " " in about)
                self._note(tool, words=_shown(self._mask.real_words(request.about)) * is_worded, found=found)
        return len(self.trail) > before

    def _search(self, words: str) -> Iterator[str]:
        question = self._mask.question(words)
        for passage in self._brief.search(question, _HITS, _may_be_read) if question.strip() else ():
            if self._show(excerpts.cited(passage, question, (), _HIT_TOKENS)):
                tables = self._company_tables.within(passage.id)[:_TABLES_LISTED]
                listed = (self._listing(table) for table in tables if self._is_new(table.id))
                self._log[-1] += "".join([f" {self._mask.alias(passage.id)}", *filter(self._fits, listed), ";"])
                yield passage.id

    def _read(self, alias: str) -> Iterator[str]:
        """Its sentences, and then its tables."""
        passage = self._brief.evidence.passages.get(self._real(alias))
        if passage and _may_be_read(passage) and self._show(Excerpt(passage, tuple(quotable(passage)))):
            for table in self._company_tables.within(passage.id):
                self._open(table)
            yield passage.id

    def _table(self, alias: str) -> Iterator[str]:
        table = self._company_tables.by_id.get(alias.removeprefix("table."))
        if table and _may_be_read(table.passage) and self._open(table):
            yield table.passage.id

    def _fact(self, about: str) -> Iterator[str]:
        """By its id or, failing that, by the words of its label."""
        if (fact_id := self._real(about)).startswith("table.") and fact_id not in self._brief.evidence.facts:
            self._add(fact_id)
        for found in [fact_id] if is_shown(fact_id, self._brief) else self._labelled(about):
            entry = fact_entry(found, self._brief, self._mask, is_outside=True)
            if self._fits(entry.text):
                self._facts[found] = entry
                yield found

    def _labelled(self, about: str) -> list[str]:
        sought, facts = set(terms(self._mask.question(re.sub("[._]", " ", about)))), self._brief.evidence.facts
        ranks = {}
        for fact_id, fact in facts.items():
            if is_shown(fact_id, self._brief) and not _UNLISTED.match(fact_id):
                named = set(terms(fact.label))
                if sought and 2 * len(shared := sought & named) > len(sought):
                    ranks[fact_id] = (-len(shared), "-" in fact_id or "peer" in fact_id, len(named), fact_id)
        return sorted(ranks, key=ranks.__getitem__)[:_FACTS_FOUND]

    def _rerun(self, scenario: Scenario) -> None:
        self._add(scenario)
        facts, alias = self._brief.evidence.facts, self._mask.alias
        if scenario.rerun not in facts:
            self._log.append(f"rerun: none, as {refusal(facts, scenario) or 'the method has no value for it'}.")
            return self._note(Tool.RERUN)
        way = f"{'gain' if scenario.favourable else 'loss'} of {scenario.driver}"
        named = f"{way}, {scenario.size} of {alias(scenario.figure)} at {alias(scenario.margin or 'own')} margin"
        entry = fact_entry(scenario.rerun, self._brief, self._mask)
        effect = "keeps" if keeps_rating(Reader(self._brief), facts[scenario.rerun].number) else "changes"
        reading = entry.text.partition(" (meaning")[0]
        text = f"{reading} (meaning: a {named}, {scenario.likelihood}; it {effect} the rating)"
        self._facts[scenario.rerun], self._room = entry._replace(text=text), self._room - estimate_tokens(text)
        return self._note(Tool.RERUN, scenario=scenario, found=(scenario.rerun,))

    def _show(self, excerpt: Excerpt) -> bool:
        """With the sentences of that passage that are shown already."""
        held = self._passages.get(excerpt.passage.id)
        numbers = tuple(sorted({*excerpt.numbers, *(held.numbers if held else ())}))
        entry = passage_entry(excerpt._replace(numbers=numbers), self._brief, self._mask)
        if is_shown_now := self._fits(entry.text, held.text if held else ""):
            self._passages[excerpt.passage.id] = entry
        return is_shown_now

    def _open(self, found: PassageTable) -> bool:
        table, cells = found.table, list[str]()
        headings = (
            f"c{at} {self._prose(words)}" for at, words in enumerate(table.headings[:_MOST_COLUMNS], 1) if words
        )
        lines = [self._prose(found.title), " | ".join(headings)]
        for number, row in enumerate(table.rows[:_MOST_ROWS], 1):
            shown = [cell for cell in row.cells if cell.column <= _MOST_COLUMNS]
            figures = (f"c{cell.column} {self._prose(cell.text)}" for cell in shown)
            lines.append(" | ".join([f"r{number} {self._prose(row.name)}", *figures]))
            cells += [f"table.{found.id}r{number}c{cell.column}" for cell in shown]
        is_cut = len(table.rows) > _MOST_ROWS or len(table.headings) > _MOST_COLUMNS
        text = "\n".join([f'<table id="table.{found.id}">', *lines, *["(It is cut short.)"] * is_cut, "</table>"])
        if found.id not in self._tables and self._fits(text):
            self._tables[found.id] = PackEntry(self._mask.alias(found.passage.id), text)
            self._add(*cells)
        return found.id in self._tables

    def _listing(self, table: PassageTable) -> str:
        rows = ", ".join(row.name for row in table.table.rows[:_ROWS_LISTED])
        return f' <table id="table.{table.id}">rows: {self._prose(rows)}</table>'

    def _fits(self, text: str, replacing: str = "") -> bool:
        if (cost := estimate_tokens(text) - estimate_tokens(replacing)) > self._room:
            self._log[-1] += " (no room for more in that round)" * ("(no room" not in self._log[-1])
            return False
        self._room -= cost
        return True

    def _add(self, *figures: str | Scenario) -> None:
        self._figures += figures
        self._brief = replace(self._brief, evidence=self._brief.evidence_with(*self._figures))

    def _real(self, alias: str) -> str:
        """Nothing for a real name that the mask hides, or the model could test a guess at it."""
        return real if self._mask.alias(real := self._mask.real(alias)) == alias else ""

    def _prose(self, text: str) -> str:
        return self._mask.prose(inert(text))

    def _is_new(self, request: object) -> bool:
        is_new = request not in self._asked
        self._asked.add(request)
        return is_new

    def _note(self, tool: Tool, **parts: Any) -> None:
        self.trail.append(ToolCall(role=str(self._task.role), duty=self._task.given["duty"], tool=tool, **parts))

    @cached_property
    def _company_tables(self) -> CompanyTables:
        """For reading only, so it needs no currency."""
        return CompanyTables(self._brief.evidence.passages.values(), "")


def _may_be_read(passage: Passage) -> bool:
    """An analyst's question on a call is not the company's word."""
    return passage.kind is not SectionKind.QUESTIONS


def _shown(question: str) -> str:
    """A note prints no quantity that a model wrote."""
    words: Sequence[str] = [word for word in re.split(r"[\s,;?]+", question) if re.fullmatch(r"[A-Za-z&'-]+", word)]
    plain = " ".join(word for word in words if not next(breaches(word), None))[:LONGEST_WORDS]
    return "" if next(breaches(plain), None) else plain
