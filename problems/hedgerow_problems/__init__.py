"""The bundled problems, registered through entry points."""
