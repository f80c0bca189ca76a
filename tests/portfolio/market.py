"""A small folder of invented companies, with a year of prices before 2024 and half a year after."""

import math
import random
from datetime import date, timedelta

from delphi.sources.trading_days import is_trading_day
from tests.sources.synthetic import Folder

DAYS = [day for day in (date(2023, 1, 3) + timedelta(step) for step in range(575)) if is_trading_day(day)]
# It buys what has risen and sells what has fallen, so that any change of price can change its mind.
FOLLOWER = """
version = 1
name = "Follower"
group = "quant and systematic"
philosophy = "What has risen goes on rising."

[[test]]
fact = "trend.short_gap"
why = "Trends persist."
bullish = { above = 0.001, finding = "A rising price" }
bearish = { below = -0.001, finding = "A falling price" }
"""


def walk(seed, drift=0.0005, spread=0.015):
    """Each day's open and close."""
    generator, close, bars = random.Random(seed), 50.0, {}
    for day in DAYS:
        opened = close * math.exp(generator.gauss(0, spread / 2))
        close = opened * math.exp(generator.gauss(drift, spread))
        bars[day] = (opened, close)
    return bars


def write_prices(folder, ticker, bars):
    folder.table(f"prices/{ticker}.csv", "Date,Open,Close", *(f"{day},{o!r},{c!r}" for day, (o, c) in bars.items()))


def market(root):
    """ACME splits in two on 2024-03-15, and BOLT pays a dividend on 2024-02-15."""
    folder = Folder(root)
    for seed, ticker in enumerate(("ACME", "BOLT")):
        filer = folder.company(ticker, "Semiconductors").annual(2021, Revenues=800).annual(2022)
        filer.cover("2023-02-10", 20).annual(2023, Revenues=1300).cover("2024-02-10", 20).quarterly(2024, 1)
        write_prices(folder, ticker, walk(seed))
    write_prices(folder, "SPY", walk(9, spread=0.007))
    folder.table("splits.csv", "Symbol,Date,Ratio", "ACME,2024-03-15,2")
    folder.table("dividends.csv", "Symbol,Date,Dividend", "BOLT,2024-02-15,0.5")
    folder.table("fred/DGS10.csv", "observation_date,DGS10", *(f"{day},4" for day in DAYS))
    folder.write("personas/follower.toml", FOLLOWER)
    return folder.save()
