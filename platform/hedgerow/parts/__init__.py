"""The shared parts that methods are made of."""
