"""Registered Thinc architectures: Docs in, arrays out."""
