"""HTML reports and displaCy."""
