"""`hedgerow check`: what every strategy and problem must do."""
