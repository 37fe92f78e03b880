"""The bundled strategies, registered through entry points."""
