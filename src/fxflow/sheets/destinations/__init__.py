"""Where an imported sheet goes."""
