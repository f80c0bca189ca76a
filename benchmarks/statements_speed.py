"""Times the largest company-facts file from JSON text to statements, against `json.loads` alone.

python -m benchmarks.statements_speed DATA_DIR
"""

import argparse
import json
import statistics
import time
from collections.abc import Callable
from datetime import date
from pathlib import Path

from benchmarks.targets import verdict
from delphi.evidence.snapshot import Kind
from delphi.files import read_bytes, read_text
from delphi.sources.assembly.statements import YEARS
from delphi.sources.sec.accounts import FiledAccounts
from delphi.sources.sec.companyfacts import parse_company_facts
from delphi.sources.sec.fiscal import fiscal_years
from delphi.sources.sec.statements import build_statements, statement_gaps

RUNS = 15
TARGET_RATIO = 3.0


def to_statements(text: str, cik: int) -> None:
    book = parse_company_facts(text.encode(), cik, {}).known_on(date.max)
    accounts = FiledAccounts(book, book.currency() or "USD")
    years = fiscal_years(accounts, YEARS)
    list(statement_gaps(build_statements(accounts, years, Kind.OPERATING), accounts, years))


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    path = max((parser.parse_args().data / "sec/companyfacts").glob("CIK*"), key=lambda path: len(read_bytes(path)))
    text, cik = read_text(path), int(path.name[3:13])
    pairs = [(seconds(lambda: json.loads(text)), seconds(lambda: to_statements(text, cik))) for _ in range(RUNS)]
    loads, whole = (statistics.median(times) for times in zip(*pairs, strict=True))
    print(f"{path.name}, {len(text) / 1e6:.1f} MB; CPU time, median of {RUNS} runs")
    print(f"json.loads: {loads * 1000:.0f} ms")
    print(
        f"text to checked statements, json.loads included: {whole * 1000:.0f} ms (first run {pairs[0][1] * 1000:.0f})"
    )
    print(f"ratio: {whole / loads:.2f}; target {TARGET_RATIO} {verdict(whole / loads < TARGET_RATIO)}")


if __name__ == "__main__":
    main()
