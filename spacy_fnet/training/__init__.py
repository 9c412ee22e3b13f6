"""Initialising, gold types, learning from descriptions, calibrating and distilling."""
