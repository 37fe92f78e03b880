"""Trust-region methods, for many variables and large budgets."""
