"""The one way to price rows of amounts."""
