"""The spaCy components and their span extensions."""
