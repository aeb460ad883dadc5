"""Minute bars: syncing them from Yahoo, importing them, and showing them to Excel."""
