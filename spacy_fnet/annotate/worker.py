"""The batch function that every runner calls, with a pipeline loaded once."""

import os
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

from .. import pretrained
from ..errors import UserError
from ..io.outputs import pipeline_files
from ..io.parts import PartStore, digest, fingerprint
from .annotator import Annotator
from .batches import Batch, Outcome, load_outcome, save_outcome
from .formats import load_format
from .mentions import JobSettings

# torch's CPU backend keeps a kernel for each of the last 1,024 shapes of input. Ours seldom recur,
# so that gains no time and slowly takes 300 MB.
KERNEL_CACHES = ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY")


class Worker:
    def __init__(
        self, settings: JobSettings, store: PartStore | None = None, job: str | None = None
    ) -> None:
        # Processes share out the cores. Threads on top of that are slower, and hang after a fork.
        os.environ["TOKENIZERS_PARALLELISM"] = "false"
        torch.set_num_threads(1)
        for name in KERNEL_CACHES:
            os.environ.setdefault(name, "8")
        self.settings = settings
        self.store = store
        try:
            self.annotator = Annotator(settings)
        except (UserError, MemoryError):
            raise
        except Exception as error:
            message = f"The model can't be loaded, so the installation is broken: {error!r}."
            raise UserError(f"{message} Run `pip check`, and reinstall spacy-fnet.") from error
        # Other machines have the same files with other dates, so they are given the command's.
        self.job = job or self._fingerprint()

    def __reduce__(self) -> tuple[Any, ...]:
        """A process that can't be forked loads the pipeline for itself."""
        return Worker, (self.settings, self.store, self.job)

    def __call__(self, batch: Batch) -> Outcome:
        if self.store is None:
            return self._run(batch)
        name = f"{batch.position[0]}/{digest(self.job, batch)}"
        finished = load_outcome(self.store, name, batch)
        return finished or save_outcome(self.store, name, self._run(batch))

    def _run(self, batch: Batch) -> Outcome:
        with self.annotator.bounded_memory():
            records, rejected = self.annotator.annotate(batch.items)
            payload = load_format(self.settings.output_format).encode(records)
        mentions = sum(len(record.ents) for record in records)
        return Outcome(batch.position, len(records), mentions, rejected, payload)

    def _fingerprint(self) -> str:
        """Changes with anything but the input that could change the results."""
        files = [Path(pretrained.__file__).parent, *pipeline_files(self.annotator.nlp.path)]
        files += map(Path, filter(None, (self.settings.names, self.settings.scheme)))
        return fingerprint(files, self.settings, version("spacy-fnet"), version("spacy"))
