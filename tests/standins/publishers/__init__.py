"""The official sources' servers, on one market's clock."""

from contextlib import ExitStack

from tests.standins.publishers import daily, periodic

SITES = (
    daily.Bdi,
    periodic.InforEuro,
    periodic.Hmrc,
    daily.Nbp,
    daily.Boc,
    periodic.Treasury,
    daily.Cnb,
    daily.Norges,
    daily.Ptax,
)
NAMES = [site.name for site in SITES]


class Publishers(ExitStack):
    """All nine, running. Reach one as `publishers.bdi` or `publishers["bdi"]`."""

    def __init__(self, market):
        super().__init__()
        for site in SITES:
            setattr(self, site.name, self.enter_context(site(market)))
        self.environment = {f"FXFLOW_{name.upper()}_URL": self[name].url for name in NAMES}

    def __getitem__(self, name):
        return getattr(self, name)

    @property
    def requests(self):
        """How many each has had, for those that have had any."""
        return {name: len(self[name].requests) for name in NAMES if self[name].requests}
