"""The services, and how a request is sent to one: spaced out, timed out, limited in size, and tried again."""

import logging
import re
import time
from collections import Counter
from collections.abc import Callable, Container, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime
from functools import partial
from typing import NamedTuple

import requests
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt
from urllib3.exceptions import HTTPError, ReadTimeoutError

from delphi.batch import at_driver, in_worker
from delphi.installation import home
from delphi.sources.live.cache import Cache
from delphi.sources.live.settings import Clock, Settings

LATER = "Try again later."
EMPTY, UNREADABLE = "sent an empty reply", "sent a reply that could not be read"
TIMED_OUT, UNREACHABLE = "did not answer in time", "could not be reached"

ATTEMPTS = 3
LONGEST_WAIT = 30.0
# A reply that trickles in never trips the timeout, so the whole of it gets this many timeouts.
_WHOLE_REPLY = 6
# After this many requests in a row have used up their attempts, a service is left alone for the rest of the run.
_GIVE_UP_AFTER = 2
_AGENT = "delphi-desk"
# What tells a report from any other page: inline XBRL or, before 2019, the file number on its cover.
_REPORT = re.compile(rb"/inlineXBRL|(?i:commission(?:\s|&nbsp;|&#160;)+file)")
_WEB_PAGE = re.compile(rb"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body)", re.IGNORECASE)


class Service(NamedTuple):
    """`spacing` is the least number of seconds between two requests, from all processes that share a cache.

    No note needs an `optional` service. One that `stalls` is sent the HTTP library's own User-Agent, and after one
    timeout it is not asked again.
    """

    name: str
    spacing: float
    megabytes: int = 16
    if_refused: str = LATER
    optional: bool = True
    stalls: bool = False

    def remedy(self, failure: "ServiceFailure") -> str:
        """FRED answers a bad key with a 400."""
        return self.if_refused if failure.status in (400, 401, 403) else LATER


# The SEC allows ten requests a second, Finnhub thirty, and FRED about two.
SEC = Service(
    "SEC EDGAR", 0.125, 128, "Set DELPHI_SEC_CONTACT to a real address; if it is one, wait ten minutes.", optional=False
)
YAHOO = Service("Yahoo Finance", 0.1, optional=False)
# Its public download is reported to leave a request with a User-Agent that it does not know unanswered.
FRED = Service("FRED", 0.5, stalls=True)
TREASURY = Service("The US Treasury", 0.0, stalls=True)
FRED_API = Service("FRED's keyed service", 0.5, if_refused="Check FRED_API_KEY.")
FINNHUB = Service("Finnhub", 0.1, if_refused="Check FINNHUB_API_KEY, and that its plan covers this company.")
STOCKTWITS = Service("StockTwits", 0.25)
ECB = Service("The European Central Bank", 0.0)
DATAHUB = Service("DataHub", 0.0)


@dataclass(eq=False)
class ServiceFailure(Exception):
    """A request gave no data. `cause` completes "<service> ...", and never quotes a request or a reply.

    Keys travel in requests and services echo them, so raise this `from None` or outside the `except` block.
    """

    cause: str
    status: int | None = None
    retry_after: float | None = None  # the seconds that the service asked for


@dataclass(eq=False)
class NotFound(ServiceFailure):
    """The service is up and says that it has no such thing."""

    cause: str = "has no record of it"


class TransientFailure(ServiceFailure):
    """No usable reply came, and another attempt may bring one."""


def _without_keys(record: logging.LogRecord) -> bool:
    """FRED takes its key only in the address, and urllib3 logs addresses."""
    if "api_key=" in (message := record.getMessage()):
        record.msg, record.args = re.sub(r"api_key=[\w-]+", "api_key=hidden", message), ()
    return True


class HttpReply(NamedTuple):
    status: int
    body: bytes
    retry_after: str | None = None


def too_large(service: Service) -> ServiceFailure:
    return ServiceFailure(f"sent more than the limit of {service.megabytes} MB")


def refusal(status: int) -> ServiceFailure:
    if status == 404:
        return NotFound()
    verb = {401: "refused the request", 403: "refused the request", 429: "asked for fewer requests"}
    return ServiceFailure(f"{verb.get(status, 'answered with an error')} (HTTP {status})", status)


def require_data(body: bytes) -> None:
    """Services that are down or blocking often say so in a web page, with status 200."""
    if body.strip() in (b"", b"{}", b"null"):
        raise ServiceFailure(EMPTY)
    if _WEB_PAGE.match(body) and not _REPORT.search(body):
        raise ServiceFailure("sent a web page in place of data")


def _wait(state: RetryCallState) -> float:
    """As long as the service asked, or else 1, 2, 4… seconds."""
    failure = state.outcome.exception() if state.outcome else None
    asked = failure.retry_after if isinstance(failure, TransientFailure) else None
    return 2.0 ** (state.attempt_number - 1) if asked is None else asked


def _is_worth_retrying(service: Service, error: BaseException) -> bool:
    if not isinstance(error, TransientFailure):
        return False
    return (error.retry_after or 0) <= LONGEST_WAIT and not (service.stalls and error.cause == TIMED_OUT)


def _book_for_worker(service: Service) -> float:
    """Workers may share neither a disk nor a clock, so all their turns are booked by the driver's."""
    with closing(Cache(home())) as cache:
        return cache.book_turn(service.name, Clock().now().timestamp(), service.spacing)


class Transport:
    """The requests of one run. With no cache they are not spaced out."""

    def __init__(self, settings: Settings, cache: Cache | None, attempts: int = ATTEMPTS) -> None:
        for logger in ("urllib3.connectionpool", "urllib3.connection"):
            logging.getLogger(logger).addFilter(_without_keys)
        self.settings = settings
        self._cache = cache
        self._attempts = attempts
        self._session = requests.Session()
        self._failures: Counter[Service] = Counter()
        self._down: dict[Service, ServiceFailure] = {}

    def close(self) -> None:
        self._session.close()

    def text(self, service: Service, url: str, secret_headers: Mapping[str, str] | None = None) -> str:
        return self.get(service, url, secret_headers).decode("utf-8-sig", errors="replace")

    def get(self, service: Service, url: str, secret_headers: Mapping[str, str] | None = None) -> bytes:
        """A request with `secret_headers`, even none, holds a key, and so follows no redirect."""
        whole, follows = partial(self._whole, service), secret_headers is None
        reply = self.request(service, lambda: self.send(service, url, secret_headers or {}, whole, redirects=follows))
        require_data(reply.body)
        return reply.body

    def request(self, service: Service, send: Callable[[], HttpReply], accepted: Container[int] = (200,)) -> HttpReply:
        """The first reply with an `accepted` status."""
        if service is SEC and not self.settings.contact:
            raise ServiceFailure("was not asked, because no contact address is set", 401)
        reply = self.with_retries(service, send)
        if reply.status not in accepted:
            if service is SEC and reply.status == 403:
                # The SEC blocks an address with a 403, and every further request prolongs the block.
                self._down[service] = refusal(reply.status)
            raise refusal(reply.status)
        return reply

    def with_retries(self, service: Service, send: Callable[[], HttpReply]) -> HttpReply:
        """The first reply that is not a passing fault."""
        if service in self._down:
            raise self._down[service]
        retrying = Retrying(
            retry=retry_if_exception(partial(_is_worth_retrying, service)),
            stop=stop_after_attempt(self._attempts),
            wait=_wait,
            sleep=self.settings.clock.sleep,
            reraise=True,
        )
        try:
            reply = retrying(self._attempt, service, send)
        except TransientFailure as failure:
            self._failures[service] += 1
            is_hopeless = failure.status == 429 or not _is_worth_retrying(service, failure)
            if is_hopeless or self._failures[service] >= _GIVE_UP_AFTER:
                self._down[service] = failure
            raise
        self._failures[service] = 0
        return reply

    def _attempt(self, service: Service, send: Callable[[], HttpReply]) -> HttpReply:
        self._wait_turn(service)
        reply = send()
        if reply.status in (408, 429) or reply.status >= 500:
            raise TransientFailure(refusal(reply.status).cause, reply.status, self._seconds(reply.retry_after))
        return reply

    def _wait_turn(self, service: Service) -> None:
        clock = self.settings.clock
        if self._cache is None or not service.spacing:
            return
        if in_worker():
            clock.sleep(at_driver(_book_for_worker, service))
        else:
            clock.sleep(self._cache.book_turn(service.name, clock.now().timestamp(), service.spacing))

    def _seconds(self, retry_after: str | None) -> float | None:
        """Retry-After is a number of seconds or a date."""
        written = (retry_after or "").strip()
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", written):
            return float(written)
        with suppress(ValueError, OverflowError):
            moment = parsedate_to_datetime(written)
            return max((moment.replace(tzinfo=moment.tzinfo or UTC) - self.settings.clock.now()).total_seconds(), 0)
        return None

    def _whole(self, service: Service, response: requests.Response) -> bytes:
        deadline = time.monotonic() + self.settings.timeout * _WHOLE_REPLY - response.elapsed.total_seconds()
        body = bytearray()
        while chunk := response.raw.read1(1 << 18, decode_content=True):
            body += chunk
            if len(body) > service.megabytes << 20:
                raise too_large(service)
            if time.monotonic() > deadline:
                raise TransientFailure(TIMED_OUT)
        return bytes(body)

    def send(
        self,
        service: Service,
        url: str,
        headers: Mapping[str, str],
        receive: Callable[[requests.Response], bytes],
        *,
        redirects: bool = True,
    ) -> HttpReply:
        """One attempt, for `request` to make. `receive` reads the body."""
        settings = self.settings
        agent = f"{_AGENT} {settings.contact}" if service is SEC else _AGENT
        try:
            with self._session.get(
                settings.address(url),
                headers={"Accept-Encoding": "gzip, deflate", **headers}
                | ({} if service.stalls else {"User-Agent": agent}),
                timeout=settings.timeout,
                stream=True,
                allow_redirects=redirects,
            ) as response:
                return HttpReply(response.status_code, receive(response), response.headers.get("Retry-After"))
        except (requests.Timeout, ReadTimeoutError):
            failure = TransientFailure(TIMED_OUT)
        except (requests.RequestException, HTTPError):
            failure = TransientFailure(UNREACHABLE)
        raise failure
