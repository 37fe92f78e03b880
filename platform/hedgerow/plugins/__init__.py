"""Finding plugins, identifying their code, and sending it to workers."""
