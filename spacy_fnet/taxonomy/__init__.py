"""The type tree, decoding and metrics. Nothing here needs torch."""
