"""Fine-grained entity types for spaCy."""
