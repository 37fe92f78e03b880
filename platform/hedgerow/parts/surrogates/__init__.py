"""The bundled surrogates."""
