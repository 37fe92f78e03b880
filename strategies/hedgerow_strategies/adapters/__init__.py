"""Other libraries' optimisers as strategies."""
