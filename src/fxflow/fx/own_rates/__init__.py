"""A team's own rates, from a file or a Google Sheet."""
