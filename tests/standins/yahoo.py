"""Yahoo's chart endpoint, with its cookie and crumb."""

from datetime import UTC, datetime, time
from zoneinfo import ZoneInfo

from tests.standins.http import Response, Service

DAY = 86_400
FIELDS = ("open", "high", "low", "close", "volume")
# A market that never closes has a period that ends at 23:59:00, and a bar at that time.
HOURS = {
    "CURRENCY": ("Europe/London", time(0), time(23, 59)),
    "CRYPTOCURRENCY": ("UTC", time(0), time(23, 59)),
    "EQUITY": ("America/New_York", time(9, 30), time(16)),
}


def refusal(status, code, description):
    return Response(
        {"chart": {"result": None, "error": {"code": code, "description": description}}}, status
    )


class Yahoo(Service):
    def __init__(self):
        super().__init__()
        self.now = datetime.now(UTC).replace(second=30, microsecond=0)
        #: By symbol, then by time: open, high, low, close and volume, or None for an empty minute.
        #: A list of those is a minute that one reply has several times.
        self.bars = {}
        #: Symbols that lack their exchange's suffix, as XIU does for XIU.TO.
        self.stubs = set()
        #: Answers to the next chart requests: None for the real one, a status or a Response.
        self.chart_faults = []
        self.windows = []

    def answer(self, request):
        if request.path == "/":
            return Response(b"", 404, {"Set-Cookie": "A3=d=standin; Path=/"})
        if request.path == "/v1/test/getcrumb":
            return Response(b"crumb")
        if not request.path.startswith("/v8/finance/chart/"):
            return Response({"finance": {"result": None, "error": {"code": "Not Found"}}}, 404)
        if self.chart_faults and (fault := self.chart_faults.pop(0)):
            return self.failure(fault) if isinstance(fault, int) else fault
        return self.chart(request.path.rpartition("/")[2], request.query)

    def chart(self, symbol, query):
        if symbol not in {*self.bars, *self.stubs}:
            return refusal(404, "Not Found", "No data found, symbol may be delisted")
        result = {"meta": self.meta(symbol), "indicators": {"quote": [{}]}}
        if "period1" in query and symbol not in self.stubs:
            start, end = (int(query[name][0]) for name in ("period1", "period2"))
            if end - start > 8 * DAY:
                limit = "Only 8 days worth of 1m granularity data are allowed per request."
                return refusal(422, "Unprocessable Entity", limit)
            if start < self.now.timestamp() - 30 * DAY:
                return refusal(
                    422,
                    "Unprocessable Entity",
                    "The requested range must be within the last 30 days.",
                )
            self.windows.append((symbol, start, end))
            result |= self.rows(symbol, start, end)
        return Response({"chart": {"result": [result], "error": None}})

    def rows(self, symbol, start, end):
        stamped = [
            (int(when.timestamp()), bar or (None,) * 5)
            for when, sent in sorted(self.bars[symbol].items())
            if when <= self.now and start <= when.timestamp() < end
            for bar in (sent if isinstance(sent, list) else [sent])
        ]
        if not stamped:
            return {}
        stamps, rows = zip(*stamped, strict=True)
        quote = dict(zip(FIELDS, map(list, zip(*rows, strict=True)), strict=True))
        if stamps[0] == start and rows[0][4]:
            quote["volume"][0] = 0
        periods = {each["start"]: [each] for each in (period(symbol, stamp) for stamp in stamps)}
        meta = self.meta(symbol) | {"tradingPeriods": list(periods.values())}
        return {"meta": meta, "timestamp": stamps, "indicators": {"quote": [quote]}}

    def meta(self, symbol):
        now = int(self.now.timestamp())
        return {
            "currency": None if symbol in self.stubs else "USD",
            "symbol": symbol,
            "instrumentType": kind(symbol),
            "firstTradeDate": 1410912000,
            "regularMarketTime": now,
            "exchangeTimezoneName": HOURS[kind(symbol)][0],
            "priceHint": 2,
            "currentTradingPeriod": dict.fromkeys(("pre", "regular", "post"), period(symbol, now)),
            "dataGranularity": "1m",
            "validRanges": ["1d", "5d", "1mo", "3mo", "6mo", "1y", "2y", "5y", "10y", "ytd", "max"],
        }


def kind(symbol):
    return "CURRENCY" if "=X" in symbol else "CRYPTOCURRENCY" if "-" in symbol else "EQUITY"


def period(symbol, stamp):
    zone, *hours = HOURS[kind(symbol)]
    local = datetime.fromtimestamp(stamp, ZoneInfo(zone))
    start, end = (int(datetime.combine(local, hour, local.tzinfo).timestamp()) for hour in hours)
    offset = int(local.utcoffset().total_seconds())
    return {"timezone": local.tzname(), "start": start, "end": end, "gmtoffset": offset}
