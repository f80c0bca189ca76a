"""StockTwits: the latest posts, each reduced to a day and a tone before anything is kept.

An author counts once, by their own tag or else by the lexicon.
"""

import html
import json
from datetime import date, timedelta
from typing import Any

from delphi.evidence.fact import Source
from delphi.evidence.snapshot import Headline, News
from delphi.sources.live.fetcher import HOUR, Resource, load_json
from delphi.sources.live.transport import STOCKTWITS, NotFound, Transport
from delphi.sources.news import SCORER, tone
from delphi.sources.replies import day, mapping, moment, number, sequence, text
from delphi.sources.trading_days import NEW_YORK

WINDOW = timedelta(days=7)
# Thirty posts a page, out of an allowance of requests that is counted by the hour.
_PAGES = 3
# A post that tags more symbols than this is about none of them.
_MOST_SYMBOLS = 3
# The author's own tag counts for as much as one word of the lexicon.
_TAGS = {"Bullish": 0.5, "Bearish": -0.5}


def posts(ticker: str, pages: int = _PAGES) -> Resource:
    return Resource(
        f"stocktwits {ticker}", STOCKTWITS, "social-media posts", HOUR, lambda web: _scored(web, ticker, pages)
    )


def parse_posts(content: str, as_of: date) -> News | None:
    rows = [sequence(row, "a post") for row in sequence(load_json(content), "the top level")]
    listed = [(when, score) for written, score in rows if as_of - WINDOW < (when := day(written, "a day")) <= as_of]
    counted = sorted((when, number(score, "a score")) for when, score in listed if score is not None)
    if not counted:
        return None
    detail = "The latest posts of the past week, one for each author."
    return News(
        source=Source(provider=STOCKTWITS.name, known_on=counted[-1][0], detail=detail),
        scorer=f"{SCORER}, or the author's own tag",
        listed=len(listed),
        headlines=tuple(Headline(known_on=when, publisher=STOCKTWITS.name, score=score) for when, score in counted),
    )


def _scored(web: Transport, ticker: str, pages: int) -> str:
    """A day and a score for each post; no score for one that does not count."""
    url = f"https://api.stocktwits.com/api/2/streams/symbol/{ticker.replace('-', '.')}.json"
    messages: dict[float, dict[str, Any]] = {}
    query = ""
    for _ in range(pages):
        reply = mapping(load_json(web.text(STOCKTWITS, url + query)), "the top level")
        page = [mapping(message, "a post") for message in sequence(reply.get("messages"), "messages")]
        messages |= {number(message.get("id"), "a post's number"): message for message in page}
        if not page or not mapping(reply.get("cursor") or {}, "cursor").get("more"):
            break
        query = f"?max={int(min(messages)) - 1}"
    if not messages:
        raise NotFound
    rows, authors = [], set()
    for _, message in sorted(messages.items(), reverse=True):
        author = str(mapping(message.get("user"), "a post's author").get("id"))
        counts = author not in authors and len(sequence(message.get("symbols") or [], "symbols")) <= _MOST_SYMBOLS
        if counts:
            authors.add(author)
        written = moment(message.get("created_at"), "a post's time").astimezone(NEW_YORK).date()
        rows.append((str(written), _score(message) if counts else None))
    return json.dumps(rows)


def _score(message: dict[str, Any]) -> float:
    sentiment = mapping(message.get("entities") or {}, "entities").get("sentiment") or {}
    tag = str(mapping(sentiment, "sentiment").get("basic"))
    return _TAGS[tag] if tag in _TAGS else tone(html.unescape(text(message.get("body") or "", "a post's text")))
