"""The type tree, decoding and metrics, in NumPy only."""
