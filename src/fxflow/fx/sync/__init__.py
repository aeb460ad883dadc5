"""Bringing the stored rates up to date."""
