"""Where rates are kept."""
