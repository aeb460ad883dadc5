"""Exchange rates: fetching, storing and reading them."""
