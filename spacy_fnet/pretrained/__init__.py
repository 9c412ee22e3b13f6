"""The bundled English model."""
