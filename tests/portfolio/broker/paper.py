"""A paper account on loopback, after Alpaca's documentation of its trading API, version 2."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

KEY_ID, SECRET = "PKTEST00000000000000", "paper0secret0000000000000000000000000000"
WORKING = ("new", "accepted", "partially_filled", "held")
OPEN = {
    "timestamp": "2026-03-16T10:00:00.427247519-04:00",
    "is_open": True,
    "next_open": "2026-03-17T09:30:00-04:00",
    "next_close": "2026-03-16T16:00:00-04:00",
}
WEEKEND = OPEN | {"timestamp": "2026-03-14T12:00:00-04:00", "is_open": False, "next_open": "2026-03-16T09:30:00-04:00"}


class Paper:
    """`script` holds what becomes of each order that is posted, in turn: `fill` when it runs out.

    Accepted: `fill`, `half`, `rest`, `reject` (afterwards); `silent` and `gateway` fill, then never answer or give 504.
    Not accepted: `refuse` (403), `busy` (429), `lost` (the connection drops) and `redirect`.
    """

    def __init__(self):
        self.cash, self.shares, self.prices, self.clock = 10_000.0, {}, {}, OPEN
        self.orders, self.script, self.requests, self.broken, self.account = [], [], [], {}, {}
        self.unlisted, self.on_request = set(), lambda path: None
        self._lock, self._closing = threading.Lock(), threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self))
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()

    def close(self):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def taken(self):
        return [(order["side"], order["symbol"], float(order["qty"])) for order in self.orders]

    @property
    def posts(self):
        return self.requests.count(("POST", "/v2/orders"))

    def accept(self, **fields):
        order = {"id": str(uuid.uuid4()), "client_order_id": str(uuid.uuid4()), "type": "market", "qty": None}
        order |= {"time_in_force": "day", "filled_qty": "0", "status": "new" if self.clock["is_open"] else "accepted"}
        order |= {name: str(value) for name, value in fields.items()}
        self.orders.append(order)
        return order

    def fill(self, order, shares=None):
        left = float(order["qty"]) - float(order["filled_qty"])
        shares, symbol = shares or left, order["symbol"]
        signed = shares if order["side"] == "buy" else -shares
        self.shares[symbol] = self.shares.get(symbol, 0) + signed
        self.cash -= signed * self.prices.get(symbol, 100)
        order["filled_qty"] = str(float(order["filled_qty"]) + shares)
        order["status"] = "filled" if shares == left else "partially_filled"

    def answer(self, method, path, query, body):
        """A status and a body, or None for no answer."""
        with self._lock:
            self.requests.append((method, path))
            self.on_request(path)
            if path in self.broken:
                return self.broken[path]
            return self._post(body) if method == "POST" else self._get(path, query)

    def _get(self, path, query):
        values = {symbol: shares * self.prices.get(symbol, 100) for symbol, shares in self.shares.items() if shares}
        if path == "/v2/clock":
            return 200, self.clock
        if path == "/v2/account":
            return 200, {"cash": str(self.cash), "equity": str(self.cash + sum(values.values())), **self.account}
        if path == "/v2/positions":
            return 200, [{"symbol": s, "qty": str(self.shares[s]), "market_value": str(v)} for s, v in values.items()]
        if path == "/v2/orders":
            listed = [one for one in reversed(self.orders) if one["client_order_id"] not in self.unlisted]
            wanted = [one for one in listed if query.get("status") == "all" or one["status"] in WORKING]
            return 200, wanted[: int(query.get("limit", 50))]
        found = [one for one in self.orders if one["client_order_id"] == query.get("client_order_id")]
        return (200, found[0]) if found else (404, {"code": 40410000, "message": "order not found"})

    def _post(self, body):
        if any(one["client_order_id"] == body["client_order_id"] for one in self.orders):
            return 422, {"code": 40010001, "message": "client_order_id must be unique"}
        if "-" in body["symbol"] or round(body.get("limit_price", 1), 2) != body.get("limit_price", 1):
            return 422, {"code": 42210000, "message": "unknown asset, or a sub-penny price"}
        fate = self.script.pop(0) if self.script else "fill"
        refusals = {
            "refuse": (403, {"code": 40310000, "message": "insufficient buying power"}),
            "busy": (429, {"code": 42910000, "message": "rate limit exceeded"}),
            "redirect": (307, {}),
            "lost": (None, None),
        }
        if fate in refusals:
            return refusals[fate]
        order = self.accept(**body)
        reply = dict(order)
        if fate == "reject":
            order["status"] = "rejected"
        elif self.clock["is_open"] and fate != "rest":
            self.fill(order, body["qty"] // 2 if fate == "half" else None)
        return {"silent": None, "gateway": (504, {"message": "gateway timeout"})}.get(fate, (200, reply))


def _handler(paper):
    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            url, size = urlsplit(self.path), int(self.headers.get("Content-Length", 0))
            body = json.loads(self.rfile.read(size)) if size else None
            if (self.headers["APCA-API-KEY-ID"], self.headers["APCA-API-SECRET-KEY"]) != (KEY_ID, SECRET):
                answer = 401, {"message": f"unauthorized: {self.headers['APCA-API-SECRET-KEY']}"}
            elif (answer := paper.answer(self.command, url.path, dict(parse_qsl(url.query)), body)) is None:
                paper._closing.wait()
                return
            if answer[0] is None:
                return
            content = answer[1] if isinstance(answer[1], bytes) else json.dumps(answer[1]).encode()
            self.send_response(answer[0])
            self.send_header("Content-Length", str(len(content)))
            if answer[0] == 307:
                self.send_header("Location", f"{paper.url}/elsewhere")
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = respond  # noqa: N815

        def log_message(self, *_):
            pass

    return Handler
