"""The batch function that every runner calls, with a pipeline loaded once."""

import os
from functools import cached_property
from importlib.metadata import version
from typing import Any

import torch

from .. import pretrained
from ..io.files import file_stamps
from .annotator import Annotator
from .batches import Batch
from .formats import load_format
from .parts import Outcome, PartStore, load_outcome, save_outcome
from .settings import Settings

# torch's CPU backend keeps a kernel for each of the last 1,024 shapes of input. Ours seldom recur,
# so that gains no time and slowly takes 300 MB.
KERNEL_CACHES = ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY")


class Worker:
    def __init__(self, settings: Settings, store: PartStore | None = None) -> None:
        # Processes share out the cores. Threads on top of that are slower, and hang after a fork.
        os.environ["TOKENIZERS_PARALLELISM"] = "false"
        torch.set_num_threads(1)
        for name in KERNEL_CACHES:
            os.environ.setdefault(name, "8")
        self.settings = settings
        self.store = store
        self.annotator = Annotator(settings)

    def __reduce__(self) -> tuple[Any, ...]:
        """A process that can't be forked loads the pipeline for itself."""
        return Worker, (self.settings, self.store)

    def __call__(self, batch: Batch) -> Outcome:
        if self.store is None:
            return self._run(batch)
        part = self.store.locate(batch)
        return load_outcome(part, batch) or save_outcome(part, self._run(batch))

    def _run(self, batch: Batch) -> Outcome:
        with self.annotator.bounded_memory():
            records, rejected = self.annotator.annotate(batch.items)
            payload = load_format(self.settings.output_format).encode(records)
        mentions = sum(len(record.ents) for record in records)
        return Outcome(batch.position, len(records), mentions, rejected, payload)

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything but the input that could change the results."""
        folders = filter(None, (pretrained.FOLDER, self.annotator.nlp.path))
        files = [
            (file.name, size, time)
            for file, size, time in file_stamps(folders)
            if file.suffix != ".pyc"
        ]
        return repr((self.settings, version("spacy-fnet"), version("spacy"), files))
