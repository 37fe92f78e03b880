"""From points to their values."""
