"""Connections to databases, which rates, sheets and bars share."""
