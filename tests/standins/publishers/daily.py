"""The central banks that publish for a day."""

import re
from datetime import date
from decimal import Decimal

from fxflow.fx.calendars import is_in_table_a
from tests.standins.http import Response
from tests.standins.publishers.site import DAY, PublisherSite, json_with_numbers

BAD_REQUEST = Response(b"Bad request", 400)


def given(request, *names):
    return [request.query[name][0] for name in names]


def given_days(request, *names):
    return map(date.fromisoformat, given(request, *names))


def per_hundred(text):
    return format(Decimal(text).scaleb(2), "f") if re.fullmatch(r"[\d.]+", text) else text


class Bdi(PublisherSite):
    name = "bdi"
    API = "/terzevalute-wf-web/rest/v1.0/"
    PER_EURO = "Foreign currency amount for 1 Euro."

    def __init__(self, market):
        super().__init__(market)
        self.conventions = {}

    def answer(self, request):
        if given(request, "currencyIsoCode", "lang") != ["EUR", "en"]:
            return BAD_REQUEST
        if request.path == self.API + "dailyRates":
            return self.day(*given_days(request, "referenceDate"))
        if request.path != self.API + "dailyTimeSeries":
            return self.failure(404)
        if request.headers["Accept"] != "application/json":
            return Response(b"Currency,ISO Code,UIC Code,Rate,Rate convention\n")
        (code,) = given(request, "baseCurrencyIsoCode")
        days = self.limited(*given_days(request, "startDate", "endDate"))
        if days is None or code not in self.currencies:
            return BAD_REQUEST
        convention = self.conventions.get(code, self.PER_EURO)
        rates = [
            {"referenceDate": str(day), "avgRate": text, "exchangeConvention": convention}
            for day in days
            for text in self.cells(code, day)
        ]
        about = {"totalRecords": len(rates), "isoCode": code, "exchangeConventionCode": "C"}
        return Response({"resultsInfo": about, "rates": rates})

    def cells(self, code, day):
        is_suspended = code in ("BYN", "IRR", "RUB") or (code, day) in self.edits
        return self.texts(code, day) or ["N.A."] * is_suspended

    def day(self, day):
        lines = ["Country,Currency,ISO Code,UIC Code,Rate,Rate convention,Reference date (CET)"]
        lines += [
            f'LAND,Money,{code},001,"{text}",{self.conventions.get(code, self.PER_EURO)},{day}'
            for day in self.days(day, day)
            for code in [*self.currencies, *{"XOF", "XAF"}.intersection(self.currencies)]
            for text in self.cells(code, day)
        ]
        return Response("\n".join([*lines, "# The rates are indicative, and no more."]).encode())


class Nbp(PublisherSite):
    name = "nbp"

    def answer(self, request):
        path = re.fullmatch(r"/api/exchangerates/tables/([AB])/(.{10})/(.{10})/", request.path)
        table, (start, end) = path[1], map(date.fromisoformat, path.groups()[1:])
        if not 0 <= (end - start).days < 93 or end > self.market.today:
            return BAD_REQUEST
        tables = [
            {"table": table, "no": f"1/{table}/NBP", "effectiveDate": str(day), "rates": rates}
            for day in self.days(start, end, "USD" if table == "A" else "AED")
            for rates in [
                [
                    {"currency": "waluta", "code": code, "mid": f"#{text}"}
                    for code, text in self.table(day)
                    if is_in_table_a(code, day) == (table == "A")
                ]
            ]
        ]
        if not tables:
            return Response(b"404 NotFound - Not Found - Brak danych", 404)
        return json_with_numbers(tables)

    def has_rates(self, code, day):
        is_weekly = not is_in_table_a(code, day) and day.year < 2008
        return super().has_rates(code, day) and (not is_weekly or day.weekday() == 2)


class Boc(PublisherSite):
    name = "boc"

    def answer(self, request):
        if request.path != "/valet/observations/group/FX_RATES_DAILY/json":
            return Response({"message": "Series not found."}, 404)
        if (days := self.limited(*given_days(request, "start_date", "end_date"))) is None:
            return BAD_REQUEST
        observations = [
            {"d": str(day)} | {f"FX{code}CAD": {"v": text} for code, text in self.table(day)}
            for day in days
        ]
        return Response({"groupDetail": {}, "seriesDetail": {}, "observations": observations})


class Cnb(PublisherSite):
    name = "cnb"

    def answer(self, request):
        if request.path != "/cnbapi/exrates/daily-year":
            return self.failure(404)
        year = int(*given(request, "year"))
        rates = [
            {
                "currencyCode": code,
                "amount": 100 if is_small else 1,
                "validFor": str(day),
                "rate": f"#{per_hundred(text) if is_small else text}",
            }
            for day in self.days(date(year, 1, 1), date(year + 1, 1, 1) - DAY)
            for code, text in self.table(day)
            for is_small in [code in ("HUF", "JPY") or (code == "TRY" and year >= 2024)]
        ]
        return json_with_numbers({"rates": rates})


class Norges(PublisherSite):
    name = "norges"
    PER_HUNDRED = ("CHF", "DKK", "JPY", "SEK")

    def answer(self, request):
        if request.path != "/api/data/EXR/B..NOK.SP" or given(request, "format") != ["csvdata"]:
            return self.failure(404)
        if (days := self.limited(*given_days(request, "startPeriod", "endPeriod"))) is None:
            return BAD_REQUEST
        if not days:
            return Response(
                b'<message:Error><message:ErrorMessage code="100"/></message:Error>', 404
            )
        lines = [
            "FREQ,BASE_CUR,QUOTE_CUR,TENOR,DECIMALS,CALCULATED,UNIT_MULT,COLLECTION,TIME_PERIOD,"
            "OBS_VALUE"
        ]
        for code in [*self.currencies, "I44"]:
            power = 2 if code in self.PER_HUNDRED else 0
            lines += [
                f"B,{code},NOK,SP,4,false,{power},C,{day},{per_hundred(text) if power else text}"
                for day in days
                for text in self.texts(code, day)
            ]
        return Response("\n".join(lines).encode())


class Ptax(PublisherSite):
    name = "ptax"

    def answer(self, request):
        if "/odata/CotacaoMoedaPeriodo(moeda=@moeda," not in request.path:
            return self.failure(404)
        names = ("@moeda", "@dataInicial", "@dataFinalCotacao")
        code, *ends = (text.strip("'") for text in given(request, *names))
        days = self.limited(*(date.fromisoformat(f"{end[6:]}-{end[:5]}") for end in ends))
        if days is None:
            return BAD_REQUEST
        is_filtered = request.query.get("$filter") == ["tipoBoletim eq 'Fechamento'"]
        bulletins = [
            {
                "cotacaoCompra": "#0.01",
                "cotacaoVenda": f"#{text}" if kind == "Fechamento" else "#0.02",
                "dataHoraCotacao": f"{day} 13:09:26.433",
                "tipoBoletim": kind,
            }
            for day in (days if code in self.currencies else [])
            for text in self.texts(code, day)
            for kind in (["Fechamento"] if is_filtered else ["Abertura", "Fechamento"])
        ]
        return json_with_numbers({"value": bulletins})
