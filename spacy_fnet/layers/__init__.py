"""Encoders, label embeddings and losses, in PyTorch only."""
