"""Alpaca's trading API through `alpaca-py`, with a timeout, and with its failures as Delphi's."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import requests
from alpaca.common.exceptions import APIError
from alpaca.trading.client import TradingClient
from alpaca.trading.enums import OrderSide, QueryOrderStatus, TimeInForce
from alpaca.trading.requests import GetOrdersRequest, LimitOrderRequest, MarketOrderRequest
from pydantic import TypeAdapter

from delphi.errors import SourceUnavailable
from delphi.portfolio.broker.access import PAPER, Access
from delphi.portfolio.broker.account import Account, Balance, Clock, Order, Position
from delphi.portfolio.broker.tickets import Ticket

_log = logging.getLogger(__name__)
# The most orders that Alpaca lists in one reply.
_PAGE = 500
_READINGS = 5
_LONGEST_MESSAGE = 200

Shape = TypeVar("Shape")


class Failure(Exception):
    """Its text completes "Alpaca …". With no HTTP `status`, the request may or may not have arrived."""

    def __init__(self, what: str, status: int | None = None) -> None:
        super().__init__(what)
        self.status = status

    @property
    def is_refusal(self) -> bool:
        """Whether Alpaca read the request and said no, so that trying again is of no use."""
        return self.status is not None and self.status < 500 and self.status not in (408, 429)


class _Session(requests.Session):
    """`alpaca-py` sets no timeout, and would take a redirect for an answer."""

    def __init__(self, address: str, timeout: float) -> None:
        super().__init__()
        self._timeout = timeout
        # A proxy would carry a request meant for this machine to another one.
        self.trust_env = address == PAPER

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        options.update(timeout=self._timeout, allow_redirects=False)
        response = super().send(request, **options)
        if 300 <= response.status_code < 400:
            raise Failure("answered with a redirect, which is never followed")
        return response


class Alpaca:
    """`pause` is the seconds between one try or look and the next."""

    def __init__(self, access: Access, timeout: float, pause: float = 1.0) -> None:
        self._access, self._pause = access, pause
        self._client = TradingClient(access.key_id, access.secret, raw_data=True, url_override=access.address)
        self._client._session = _Session(access.address, timeout)
        # It sends a request again after a 429 or a 504. An order keeps its client id, so Alpaca takes only one.
        self._client._retry_wait = round(3 * pause)

    def close(self) -> None:
        self._client._session.close()

    def pause(self) -> None:
        time.sleep(self._pause)

    def account(self) -> Account:
        """A fill between two requests would be counted twice or not at all, so the orders are read on both sides."""
        try:
            clock, orders = self._ask(Clock, self._client.get_clock), self.orders()
            for _ in range(_READINGS):
                positions = self._ask(list[Position], self._client.get_all_positions)
                balance = self._ask(Balance, self._client.get_account)
                before, orders = orders, self.orders()
                if orders == before:
                    return Account(clock, balance, {one.symbol: one for one in positions}, orders)
                self.pause()
        except Failure as failure:
            remedy = "Check that the keys are a paper account's" if failure.status in (401, 403) else "Try again later"
            raise SourceUnavailable(f"Alpaca {failure}. {remedy}.") from None
        raise SourceUnavailable("The account's orders keep changing as it is read. Try again when they have filled.")

    def place(self, ticket: Ticket) -> Order:
        kind = LimitOrderRequest if ticket.limit else MarketOrderRequest
        request = kind(
            symbol=ticket.symbol,
            side=OrderSide(ticket.side),
            qty=ticket.shares,
            time_in_force=TimeInForce.DAY,
            client_order_id=ticket.client_order_id,
            **({"limit_price": ticket.limit} if ticket.limit else {}),
        )
        _log.info("sending %s: %s %g", ticket.client_order_id, ticket.side, ticket.shares)
        return self._ask(Order, lambda: self._client.submit_order(request))

    def find(self, client_order_id: str) -> Order | None:
        try:
            return self._ask(Order, lambda: self._client.get_order_by_client_id(client_order_id))
        except Failure as failure:
            if failure.status == 404:
                return None
            raise

    def orders(self) -> tuple[Order, ...]:
        """All the working ones, and the latest of the rest."""
        working, latest = self._listed(QueryOrderStatus.OPEN), self._listed(QueryOrderStatus.ALL)
        if len(working) >= _PAGE:
            raise SourceUnavailable(f"The account has {_PAGE} or more open orders, too many to read. Cancel some.")
        return tuple({order.client_order_id: order for order in (*working, *latest)}.values())

    def _listed(self, status: QueryOrderStatus) -> list[Order]:
        return self._ask(list[Order], lambda: self._client.get_orders(GetOrdersRequest(status=status, limit=_PAGE)))

    def _ask(self, shape: type[Shape], call: Callable[[], object]) -> Shape:
        try:
            return TypeAdapter(shape).validate_python(call())
        except APIError as error:
            raise Failure(f"answered HTTP {error.status_code}{self._message(error)}", error.status_code) from None
        except requests.Timeout:
            raise Failure("did not answer in time") from None
        except (ValueError, RecursionError):
            raise Failure("sent a reply that cannot be read") from None
        except requests.RequestException:
            raise Failure("could not be reached") from None

    def _message(self, error: APIError) -> str:
        with suppress(ValueError, LookupError, TypeError):
            text = str(error.message).replace(self._access.secret, "[key]").replace(self._access.key_id, "[key]")
            return f": {' '.join(text.split())[:_LONGEST_MESSAGE].rstrip('.')}"
        return ""
