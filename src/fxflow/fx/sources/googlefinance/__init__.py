"""GOOGLEFINANCE, through formulas in a Google Sheet."""
