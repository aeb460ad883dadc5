"""Banco Central do Brasil's PTAX: the selling rate of each day's closing bulletin."""

from collections.abc import Iterator, Mapping
from functools import partial

from fxflow.days import Window
from fxflow.fx.publishers import PTAX
from fxflow.fx.sources.official.asking import Ranges
from fxflow.fx.sources.official.table import Row, from_json, iso_day
from fxflow.fx.sources.site import Site

PATH = (
    "olinda/servico/PTAX/versao/v1/odata/CotacaoMoedaPeriodo"
    "(moeda=@moeda,dataInicial=@dataInicial,dataFinalCotacao=@dataFinalCotacao)"
)
CLOSING = "Fechamento"


def rows(site: Site, wanted: Mapping[str, Window]) -> Iterator[Row]:
    def ask(currency: str, window: Window) -> list[Row]:
        query = {
            "@moeda": f"'{currency}'",
            "@dataInicial": f"'{window.start:%m-%d-%Y}'",
            "@dataFinalCotacao": f"'{window.end:%m-%d-%Y}'",
            "$filter": f"tipoBoletim eq '{CLOSING}'",
            "$format": "json",
        }
        return site.get(PATH, query, partial(read, currency))

    return Ranges(PTAX).by_currency(ask, wanted)


def read(currency: str, content: bytes) -> list[Row]:
    return [
        Row(currency, iso_day(each["dataHoraCotacao"][:10]), each["cotacaoVenda"])
        for each in from_json(content)["value"]
        if each["tipoBoletim"] == CLOSING
    ]
