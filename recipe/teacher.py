"""The teacher: a transformer that finds mentions and types them, from candidate types.

It has a loop of its own because it must train on a CPU: in bfloat16, with its lowest layers
frozen, it is several times as fast as `transformer.cfg`.
"""

import random
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer

from spacy_fnet.taxonomy.arrays import Floats

from .passages import Passage
from .taxonomy import TREE

MAX_PIECES = 192
BATCH_PIECES = 700
FROZEN_SHARE = 1 / 3
LEARNING_RATE = 8e-5
HEAD_RATE = 1e-3
OUTSIDE, BEGIN, INSIDE = range(3)
UNMARKED = -100
# Log-probabilities are stored as bytes, in steps of this size.
LOG_STEP = 1 / 16
HAS_BFLOAT16 = torch.cpu._is_avx512_bf16_supported()


class Teacher(nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.encoder = AutoModel.from_pretrained(
            name, add_pooling_layer=False, attention_probs_dropout_prob=0.0, hidden_dropout_prob=0.0
        )
        width = self.encoder.config.hidden_size
        self.types, self.tags = nn.Linear(2 * width, len(TREE)), nn.Linear(width, 3)

    def read(self, texts: Sequence[str]) -> tuple[Tensor, np.ndarray]:
        """Each piece's state, and its character offsets."""
        batch = self.tokenizer(
            [f" {text}" for text in texts],
            padding=True,
            truncation=True,
            max_length=MAX_PIECES,
            return_offsets_mapping=True,
            return_tensors="np",
        )
        inputs = {key: torch.from_numpy(batch[key]) for key in ("input_ids", "attention_mask")}
        return self.encoder(**inputs).last_hidden_state, batch["offset_mapping"] - 1

    def score(self, states: Tensor, spans: list[tuple[int, int, int]]) -> Tensor:
        """Log-probabilities of the types, for spans given as row, first piece and end."""
        rows, starts, ends = torch.tensor(spans, dtype=torch.int64).reshape(-1, 3).T
        totals = nn.functional.pad(states.float().cumsum(1), (0, 0, 1, 0))
        mean = (totals[rows, ends] - totals[rows, starts]) / (ends - starts)[:, None]
        features = torch.cat([mean, states[rows, starts]], dim=1).to(self.types.weight.dtype)
        return (
            self.types(nn.functional.dropout(features, 0.1, self.training)).float().log_softmax(1)
        )

    def batches(self, texts: Sequence[str], budget: int) -> Iterator[list[int]]:
        lengths = [len(ids) for ids in self.tokenizer(list(texts))["input_ids"]]
        batch: list[int] = []
        for index in sorted(range(len(texts)), key=lengths.__getitem__):
            if batch and (len(batch) + 1) * lengths[index] > budget:
                yield batch
                batch = []
            batch.append(index)
        yield batch


def _pieces(offsets: np.ndarray, start: int, end: int) -> tuple[int, int]:
    inside = np.flatnonzero((offsets[:, 1] > start) & (offsets[:, 0] < end))
    return (int(inside[0]), int(inside[-1]) + 1) if len(inside) else (0, 1)


def train_teacher(name: str, passages: list[Passage], weights: list[Floats], output: Path) -> None:
    """`weights` has, for each passage, how well each type would explain each mention's label."""
    torch.manual_seed(0)
    teacher = Teacher(name).train()
    layers = teacher.encoder.encoder.layer
    for frozen in (teacher.encoder.embeddings, layers[: int(FROZEN_SHARE * len(layers))]):
        frozen.requires_grad_(False)
    groups = [
        {"params": [own for own in teacher.encoder.parameters() if own.requires_grad]},
        {"params": [*teacher.types.parameters(), *teacher.tags.parameters()], "lr": HEAD_RATE},
    ]
    optimizer = torch.optim.AdamW(groups, LEARNING_RATE, betas=(0.9, 0.99), fused=True)  # type: ignore[arg-type]
    batches = list(teacher.batches([passage.text for passage in passages], BATCH_PIECES))
    random.Random(0).shuffle(batches)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / 80, 1.3 * (1 - step / len(batches)), 1)
    )
    checkpoint, done = output.with_suffix(".checkpoint"), 0
    resumed: dict[str, Any] = {"teacher": teacher, "optimizer": optimizer, "schedule": schedule}
    if checkpoint.exists():
        for key, state in torch.load(checkpoint, weights_only=True).items():
            resumed[key].load_state_dict(state)
        done = schedule.last_epoch
    for batch in (progress := tqdm(batches[done:], "Teacher", mininterval=30)):
        with torch.autocast("cpu", enabled=HAS_BFLOAT16):
            loss = _loss(teacher, [passages[i] for i in batch], [weights[i] for i in batch])
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        progress.set_postfix(loss=loss.item(), refresh=False)
        if schedule.last_epoch % 300 == 0:
            torch.save({key: own.state_dict() for key, own in resumed.items()}, output)
            output.replace(checkpoint)
    safetensors.torch.save_file(teacher.state_dict(), output)
    checkpoint.unlink(missing_ok=True)


def _loss(teacher: Teacher, passages: list[Passage], weights: list[Floats]) -> Tensor:
    states, offsets = teacher.read([passage.text for passage in passages])
    complete = np.array([passage.complete for passage in passages])[:, None]
    tags = np.where(complete & (offsets[:, :, 1] > 0), OUTSIDE, UNMARKED)
    spans = []
    for row, passage in enumerate(passages):
        for mention in passage.mentions:
            start, end = _pieces(offsets[row], mention.start, mention.end)
            spans.append((row, start, end))
            if passage.complete:
                tags[row, start:end], tags[row, start] = INSIDE, BEGIN
    explained = teacher.score(states, spans) + torch.from_numpy(np.concatenate(weights)).log()
    tagging = nn.functional.cross_entropy(
        teacher.tags(states).flatten(0, 1).float(),
        torch.from_numpy(tags).flatten(),
        reduction="sum",
    )
    return (0.4 * tagging - explained.logsumexp(1).sum()) / (BATCH_PIECES / 10)


@cache
def load_teacher(name: str, weights: Path) -> Teacher:
    teacher = Teacher(name).eval()
    teacher.load_state_dict(safetensors.torch.load_file(weights))
    return teacher.bfloat16() if HAS_BFLOAT16 else teacher


@torch.inference_mode()
def label(teacher: Teacher, items: list[tuple[str, list[tuple[int, int]]]]) -> list[list]:
    """For each text and its spans: those spans and then the ones found, each as its start, its
    end, the chance that it is a name, and its types in the form that `read_types` takes.
    """
    labelled: list[list] = [[] for _ in items]
    for batch in teacher.batches([text for text, _ in items], 1500):
        states, offsets = teacher.read([items[index][0] for index in batch])
        tags = teacher.tags(states).float().softmax(2).numpy()
        spans = []
        for row, index in enumerate(batch):
            letters = "".join(map(str, tags[row].argmax(1) * (offsets[row, :, 1] > 0)))
            found = [
                (max(int(offsets[row, run.start(), 0]), 0), int(offsets[row, run.end() - 1, 1]))
                for run in re.finditer(f"{BEGIN}{INSIDE}*", letters)
            ]
            given = items[index][1]
            for start, end in [*given, *(span for span in found if span not in given)]:
                first, last = _pieces(offsets[row], start, end)
                spans.append((row, first, last))
                certainty = round(1 - float(tags[row, first:last, OUTSIDE].mean()), 2)
                labelled[index].append([start, end, certainty])
        steps = iter(
            (teacher.score(states, spans) / -LOG_STEP).round().clamp(0, 255).byte().numpy()
        )
        for index in batch:
            for mention in labelled[index]:
                mention.append(next(steps).tobytes().hex())
    return labelled


def read_types(stored: Sequence[str]) -> Floats:
    steps = np.frombuffer(bytes.fromhex("".join(stored)), dtype=np.uint8)
    return np.exp(steps.reshape(-1, len(TREE)) * np.float32(-LOG_STEP))
