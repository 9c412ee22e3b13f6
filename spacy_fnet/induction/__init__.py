"""Learning a domain's entity types from raw text (Hovy, 2014)."""
