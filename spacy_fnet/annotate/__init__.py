"""Annotating whole corpora: batches, the processes that run them, and the files they fill."""
