"""Interest and exchange rates: FRED's series, the US Treasury's yield curve and the ECB's euro reference rates.

The Treasury gives the two-year and ten-year yields when FRED gives none from the past six days.
"""

import io
import math
import zipfile
import zlib
from datetime import date, datetime
from xml.etree import ElementTree

from delphi.sources.live.fetcher import HOUR, Resource, download
from delphi.sources.live.transport import ECB, EMPTY, FRED, FRED_API, TREASURY, ServiceFailure, Transport, too_large
from delphi.sources.macro import parse_observations, releases
from delphi.sources.replies import Malformed
from delphi.sources.series import Series, series_of
from delphi.sources.tables import decimal, parse_table

_LIFETIME = 6 * HOUR
# Enough for the latest release of a quarterly series and the one a year before it.
_YEARS = 3

# FRED's name for each column that is read.
TREASURY_COLUMNS = {"DGS10": "10 Yr", "DGS2": "2 Yr"}
_TREASURY_URL = "https://home.treasury.gov/resource-center/data-chart-center/interest-rates/daily-treasury-rates.csv"

_ECB_URL = "https://www.ecb.europa.eu/stats/eurofxref/eurofxref-hist.zip"


def fred_download(series: str, as_of: date) -> Resource:
    """A series as CSV, through the public download, which needs no key."""
    url = f"https://fred.stlouisfed.org/graph/fredgraph.csv?id={series}&cosd={_start(as_of)}"
    noun = releases()[series].name if series in releases() else "a government bond yield"
    return download(FRED, url, noun, _LIFETIME, lambda content: parse_observations(content, series).days)


def fred_keyed(series: str, as_of: date, vintage: date | None) -> Resource:
    """A series through fredapi. With a `vintage`, it is as it stood on that day."""
    start = _start(as_of)
    noun = "figures as first published" if vintage else "figures read with the key"
    key = f"fredapi {series} {start} {vintage}"
    return Resource(key, FRED_API, noun, _LIFETIME, lambda web: _observations(web, series, start, vintage))


def _observations(web: Transport, series: str, start: date, vintage: date | None) -> str:
    from fredapi import Fred

    def fetch(url: str) -> ElementTree.Element:
        body = web.get(FRED_API, f"{url}&api_key={web.settings.fred_key}", secret_headers={})
        if b"<!ENTITY" in body or (root := ElementTree.fromstring(body)).tag != "observations":
            raise Malformed("it is not a list of observations")
        return root

    client = Fred(api_key=web.settings.fred_key)
    # fredapi's own request has no timeout, retry or size limit, and it has no public way to give it any.
    client._Fred__fetch_data = fetch
    realtime = {"realtime_start": str(vintage), "realtime_end": str(vintage)} if vintage else {}
    try:
        observed = client.get_series(series, observation_start=str(start), **realtime)
        rows = [f"{when:%Y-%m-%d},{float(value)}" for when, value in observed.items() if not math.isnan(value)]
    except (ElementTree.ParseError, ValueError, TypeError):
        raise Malformed("it is not what was asked for") from None
    if not rows:
        raise ServiceFailure(EMPTY)
    return "\n".join([f"observation_date,{series}", *rows])


def _start(as_of: date) -> date:
    return date(as_of.year - _YEARS, 1, 1)


def yield_curve(year: int) -> Resource:
    """The US Treasury's daily par yields, which are where FRED gets its own."""
    url = f"{_TREASURY_URL}/{year}/all?type=daily_treasury_yield_curve&field_tdr_date_value={year}&page&_format=csv"
    return download(
        TREASURY, url, f"its own yields of {year}", _LIFETIME, lambda text: parse_yields(text, "DGS10").days
    )


def parse_yields(content: str, series: str) -> Series:
    """In percent, as FRED gives them."""
    columns = ("Date", TREASURY_COLUMNS[series])
    rows = parse_table(content, columns, lambda day, cell: (_day(day), decimal(cell, "a yield")), verbatim=True)
    return series_of(rows)


def _day(written: str) -> date:
    try:
        return datetime.strptime(written, "%m/%d/%Y").date()  # noqa: DTZ007
    except ValueError:
        raise Malformed(f"the date is {written[:40]!r}, which is not written MM/DD/YYYY") from None


def _euro_rates(web: Transport) -> str:
    limit = ECB.megabytes << 20
    try:
        with (
            zipfile.ZipFile(io.BytesIO(web.get(ECB, _ECB_URL))) as archive,
            archive.open("eurofxref-hist.csv") as table,
        ):
            content = table.read(limit + 1)
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError):
        raise Malformed("it is not what was asked for") from None
    if len(content) > limit:
        raise too_large(ECB)
    if b"\n" not in content.strip():
        raise ServiceFailure(EMPTY)
    return content.decode("utf-8-sig", errors="replace")


EURO_RATES = Resource("fx/ecb_eurofxref.csv", ECB, "exchange rates", 6 * HOUR, _euro_rates, material=True)
