"""The Parquet log, and the three tables derived from it."""
