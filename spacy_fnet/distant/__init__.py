"""Distant supervision: marking a list of names in raw text."""
