"""Measures `delphi compare` on ten companies of a data folder, run again, beside a fixture's note. It needs Unix."""

import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.process import run_delphi
from benchmarks.targets import verdict

TICKERS = ("NVDA", "AAPL", "MSFT", "AMZN", "GOOGL", "TSLA", "KO", "JPM", "O", "SHEL.L")
FACTS = ("fy.revenue,market.pe", "ratio.return_on_capital,reverse.growth", "valuation.value_per_share")
RUNS = 3
TARGET_NOTES = 3


def main(data: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder, "home")
        commands = {"note": ["note", "NVDA", "--out", folder]}
        commands |= {facts: ["compare", *TICKERS, "--data", data, "--facts", facts] for facts in FACTS}
        # The first round fills the store. The commands take turns, so that a busy machine slows them alike.
        first, *rounds = (
            {name: run_delphi(words, home)[0].cpu for name, words in commands.items()} for _ in range(RUNS + 1)
        )
    note = statistics.median(costs["note"] for costs in rounds)
    print(f"CPU seconds of a whole process, median of {RUNS} runs. delphi note NVDA: {note:.2f}")
    for facts in FACTS:
        again = statistics.median(costs[facts] for costs in rounds)
        met = f"target {TARGET_NOTES} {verdict(again <= TARGET_NOTES * note)}"
        print(f"{facts}: first run {first[facts]:.1f}, again {again:.2f}, or {again / note:.1f} notes; {met}")


if __name__ == "__main__":
    main(sys.argv[1])
