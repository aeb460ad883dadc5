"""Exchange rates: fetching, storing and reading them."""

#: Of stored rates and state. dataform/ writes it too.
FORMAT_VERSION = 2
