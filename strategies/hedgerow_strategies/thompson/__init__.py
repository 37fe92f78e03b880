"""Methods that optimise functions drawn from the posterior."""
