import numpy as np
import pytest

from golfd.learning.voting import elect, fuzzy_memberships, raise_to_half, renormalise, split


def test_fuzzy_memberships_worked_by_hand():
    assert fuzzy_memberships(np.array([[1.0, 4.0]]), 2.0)[0] == pytest.approx([0.8, 0.2])
    assert fuzzy_memberships(np.array([[1.0, 4.0]]), 3.0)[0] == pytest.approx([2 / 3, 1 / 3])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("fuzzifier", [1.0001, 2.0])
def test_fuzzy_memberships_at_the_extremes(fuzzifier):
    squared = np.array([[0, 4], [0, 0], [np.inf, np.inf], [1e308, 5e-324], [1e308, 1e308]])
    expected = [[1, 0], [0.5, 0.5], [0.5, 0.5], [0, 1], [0.5, 0.5]]
    assert fuzzy_memberships(squared, fuzzifier).tolist() == expected


def test_rule_p_keeps_the_sum_and_the_ranks():
    raised = raise_to_half(np.array([[0.35, 0.4, 0.25], [0.7, 0.2, 0.1]]), np.array([1, 0]))
    assert raised[0] == pytest.approx([0.35 / 1.2, 0.5, 0.25 / 1.2])
    assert raised[1].tolist() == [0.7, 0.2, 0.1]


def test_rule_u_takes_the_most_votes_then_the_nearest_then_the_lowest():
    votes = np.array([[1.0, 2, 0], [0, 1, 1], [0, 1, 1], [0, 0, 1]])
    squared = np.array([[1.0, 9, 9], [1, 9, 4], [1, 4, 4], [np.inf] * 3])
    assert elect(renormalise(votes), squared).tolist() == [1, 2, 1, 2]


@pytest.mark.parametrize("shape", [(7, 3, 2, 2), (1, 1, 4, 4), (5, 9, 1, 4), (0, 3, 2, 2)])
def test_a_split_covers_each_entry_once(shape):
    covered = np.zeros(shape[:2])
    for region in split(*shape):
        assert covered[region].size
        covered[region] += 1
    assert (covered == 1).all()
