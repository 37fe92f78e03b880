"""Building blocks that keep compiled loops in vector registers."""
