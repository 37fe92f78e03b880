"""What strategies, problems, surrogates and searches promise, and how they are found."""
