"""Passes over a corpus that find its types and their names."""
