import numpy as np
import pytest
import torch
from hypothesis import given
from strategies import problems

from spacy_fnet.layers.losses import Targets
from spacy_fnet.layers.losses.hinge import PartialHinge
from spacy_fnet.layers.losses.ranking import Ranking, margin_table
from spacy_fnet.layers.losses.softmax import TreeSoftmax, end_log_probabilities
from spacy_fnet.taxonomy.paths import deepest, is_clean, with_ancestors
from spacy_fnet.taxonomy.tree import TypeCounts, TypeTree


def targets(tree, gold, partial=False):
    return Targets(
        tree,
        gold=torch.tensor(tree.mask([with_ancestors(labels) for labels in gold])),
        ends=torch.tensor(tree.mask([deepest(labels) for labels in gold])),
        noisy=torch.tensor([not is_clean(labels) for labels in gold]),
        partial=torch.tensor(np.broadcast_to(partial, len(gold)).copy()),
        teacher=torch.zeros(len(gold), len(tree), dtype=torch.float64),
        temperature=torch.ones(len(gold)),
    )


def counted(gold, partial=False):
    counts = TypeCounts()
    for labels, flag in zip(gold, np.broadcast_to(partial, len(gold)), strict=True):
        counts.add(labels, partial=flag)
    return TypeTree([], counts)


def learn(loss, goal, groups):
    """The probabilities that are best for each group of mentions that look alike."""
    scores = torch.zeros(max(groups) + 1, len(goal.tree), dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.SGD([scores], lr=2.0)
    for _ in range(200):
        optimizer.zero_grad()
        loss(scores[groups], goal).mean().backward()
        optimizer.step()
    return goal.tree.probabilities(scores.detach().numpy())


@given(problems())
def test_hinge_is_the_papers_formula(problem):
    tree, gold, scores = problem
    for all_clean in (False, True):
        found = PartialHinge(all_clean)(torch.tensor(scores), targets(tree, gold))
        for row, labels, loss in zip(scores, gold, found, strict=True):
            own = [row[tree.index[path]] for path in with_ancestors(labels)]
            others = [row[tree.index[path]] for path in set(tree.labels) - with_ancestors(labels)]
            pushed = own if all_clean or is_clean(labels) else [max(own)]
            expected = sum(max(0, 1 - s) for s in pushed) + sum(max(0, 1 + s) for s in others)
            assert loss.item() == pytest.approx(expected)


@given(problems())
def test_training_and_decoding_share_one_softmax(problem):
    tree, gold, scores = problem
    ends = tree.end_probabilities(tree.probabilities(scores))
    trained = end_log_probabilities(torch.tensor(scores), tree).exp().numpy()
    assert trained * tree.can_stop == pytest.approx(ends, abs=1e-9)
    losses = TreeSoftmax()(torch.tensor(scores), targets(tree, gold))
    for row, labels, loss in zip(ends, gold, losses, strict=True):
        if is_clean(labels):
            assert (-loss).exp().item() == pytest.approx(
                row[tree.index[deepest(labels)[0]]], abs=1e-9
            )


@given(problems())
def test_a_small_step_never_raises_a_loss(problem):
    tree, gold, scores = problem
    goal = targets(tree, gold)
    for loss in (
        PartialHinge(),
        TreeSoftmax(0.5),
        Ranking("constant"),
        Ranking("hierarchy"),
        Ranking(),
    ):
        leaf = torch.tensor(scores, requires_grad=True)
        before = loss(leaf, goal).sum()
        before.backward()
        assert leaf.grad.isfinite().all()
        assert loss(leaf - 1e-6 * leaf.grad, goal).sum() <= before + 1e-12


def test_softmax_learns_a_type_that_is_only_ever_noisy():
    gold = [["/a"]] * 8 + [["/a", "/b"]] * 2 + [["/a", "/b"]] * 5
    learned = learn(TreeSoftmax(), targets(counted(gold), gold), [0] * 10 + [1] * 5)
    assert learned.argmax(axis=1).tolist() == [0, 1]


def test_softmax_corrects_skewed_frequencies():
    gold = [["/a"]] * 90 + [["/b"]] * 10
    goal = targets(counted(gold), gold)
    assert learn(TreeSoftmax(), goal, [0] * 100)[0, 0] == pytest.approx(0.9, abs=0.02)
    assert learn(TreeSoftmax(balance=1.0), goal, [0] * 100)[0, 0] == pytest.approx(0.5, abs=0.03)

    gold, partial = gold + [["/b"]] * 200, [False] * 100 + [True] * 200
    goal = targets(counted(gold, partial), gold, partial)
    assert learn(TreeSoftmax(), goal, [0] * 300)[0, 0] == pytest.approx(0.9, abs=0.03)


def test_softmax_undoes_the_teachers_temperature():
    goal = targets(counted([["/a"], ["/b"]]), [["/b"]])
    goal.teacher[0], goal.temperature[0] = torch.tensor([0.75, 0.25]), 2
    assert learn(TreeSoftmax(), goal, [0])[0] == pytest.approx([0.9, 0.1], abs=0.01)


def test_ranking_margins_shrink_for_close_types():
    tree = counted([["/a/x", "/b/z"], ["/a/y"]])
    x, y, z = (tree.index[path] for path in ("/a/x", "/a/y", "/b/z"))
    assert (margin_table(tree, "constant") == 1).all()
    assert margin_table(tree, "hierarchy")[x, y] < margin_table(tree, "hierarchy")[x, z]
    assert margin_table(tree, "cooccurrence")[x, z] < margin_table(tree, "cooccurrence")[x, y]


def test_ranking_weighs_a_violation_by_its_rank():
    tree = TypeTree(["/a", "/b", "/c", "/d"])
    loss = Ranking("constant")(torch.tensor([[0.0, 1.0, 0.0, -5.0]]), targets(tree, [["/a"]]))
    assert loss.item() == pytest.approx((2 + 1) * (1 + 1 / 2) / 2)
