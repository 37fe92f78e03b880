"""Variables, constraints, and where points may lie."""
