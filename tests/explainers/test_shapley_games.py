"""Games written as tables: the definition, the axioms, the lattice and the kernel."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whybox import InputError
from whybox.explainers.shapley import (
    Game,
    along_ordering,
    enumeration,
    exact_values,
    kernel_mass,
    kernel_shapley,
    lattice_edges,
    log10_kernel,
    log10_lime_kernel,
    members_of,
    paired,
    paired_shapley,
)
from whybox.explainers.shapley.design import Design, fair_share

quick = settings(max_examples=25, derandomize=True, deadline=None, database=None)


class Written(Game):
    """One background row, whose game is a table of shape (2^M,) or (2^M, K)."""

    def __init__(self, table):
        self.table = np.reshape(table, (len(table), -1)).astype(float)
        self.players = tuple(f"p{index}" for index in range(len(table).bit_length() - 1))
        self.weights, self.full = np.ones(1), self.table[-1]
        self.differs = np.ones((1, len(self.players)), dtype=bool)

    def outputs(self, rows, coalitions):
        return self.table[coalitions @ (1 << np.arange(len(self.players)))]


def by_orderings(table):
    """The definition: a player's gain on joining, averaged over every ordering."""
    players = len(table).bit_length() - 1
    totals = np.zeros(players)
    for order in itertools.permutations(range(players)):
        before = 0
        for player in order:
            totals[player] += table[before | 1 << player] - table[before]
            before |= 1 << player
    return totals / math.factorial(players)


def solver(estimator, **options):
    return lambda table: estimator(Written(table), 10**6, np.random.default_rng(0), **options).values[:, 0]


solvers = pytest.mark.parametrize(
    "solve",
    [
        exact_values,
        solver(paired_shapley),
        solver(paired_shapley, always_sample=True),
        solver(kernel_shapley),
    ],
    ids=["table", "enumeration", "every pair", "kernel"],
)


def tables(least=1):
    return (
        st.integers(least, 6)
        .flatmap(
            lambda players: st.lists(st.floats(-10, 10, width=32), min_size=2**players, max_size=2**players)
        )
        .map(np.array)
    )


@solvers
@quick
@given(tables())
def test_agrees_with_the_definition_and_is_efficient(solve, table):
    values = solve(table)
    np.testing.assert_allclose(values, by_orderings(table), atol=1e-9, rtol=0)
    assert values.sum() == pytest.approx(table[-1] - table[0], abs=1e-9)


@solvers
@quick
@given(tables(2))
def test_symmetry(solve, table):
    table[2::4] = table[1::4]
    values = solve(table)
    assert values[0] == pytest.approx(values[1], abs=1e-9)


@solvers
@quick
@given(tables(), st.floats(-3, 3))
def test_linearity(solve, table, factor):
    other = np.sin(np.arange(len(table)) ** 2)
    np.testing.assert_allclose(solve(table + factor * other), solve(table) + factor * solve(other), atol=1e-9)


@solvers
@quick
@given(tables())
def test_a_null_player_gets_nothing_and_changes_nothing(solve, table):
    np.testing.assert_allclose(solve(np.tile(table, 2)), [*solve(table), 0], atol=1e-9)


def test_enumeration_in_blocks_is_exact(monkeypatch):
    monkeypatch.setattr(enumeration, "BLOCK_PLAYERS", 3)
    monkeypatch.setattr(paired, "MOST_TABLE_PLAYERS", 3)
    table = np.tile(np.random.default_rng(0).normal(size=64), 2)
    values = solver(paired_shapley)(table)
    np.testing.assert_allclose(values, by_orderings(table), atol=1e-12)
    assert values[-1] == 0


def test_the_glove_game_and_its_lattice():
    # Player 0 has the only left glove.
    table = [0, 0, 0, 1, 0, 1, 0, 1]
    np.testing.assert_allclose(exact_values(table), [2 / 3, 1 / 6, 1 / 6])
    edges = lattice_edges(table)
    assert [(edge.coalition, edge.contribution) for edge in edges[:4]] == [
        ((), 0),
        ((1,), 1),
        ((2,), 1),
        ((1, 2), 1),
    ]
    assert [edge.weight for edge in edges] == pytest.approx([1 / 3, 1 / 6, 1 / 6, 1 / 3] * 3)


def test_orderings_average_to_the_values():
    table = np.random.default_rng(1).normal(size=16)
    totals = np.zeros(4)
    for order in itertools.permutations(range(4)):
        walk = along_ordering(Written(table), order)
        assert set(walk) <= set(lattice_edges(table))
        totals[list(order)] += [edge.contribution for edge in walk]
    np.testing.assert_allclose(totals / 24, exact_values(table))


@pytest.mark.parametrize("table", [[], [1], [1, 2, 3], [0, np.nan], [0, None], ["a", "b"], [[0, 1], [2, 3]]])
def test_a_malformed_table_is_refused(table):
    with pytest.raises(InputError):
        exact_values(table)


def test_a_malformed_ordering_or_coalition_is_refused():
    game = Written(np.arange(8))
    with pytest.raises(InputError, match="once"):
        along_ordering(game, [0, 1, 1])
    with pytest.raises(InputError, match="3 players"):
        game.values([[True, False]])
    with pytest.raises(InputError, match="'q'"):
        game.coalition(["q"])


@pytest.mark.parametrize("players", [2, 4, 784, 5000])
def test_the_kernel_matches_whole_number_arithmetic(players):
    logs = log10_kernel(players)
    for size in {1, players // 2, players - 1}:
        weight = Fraction(players - 1, math.comb(players, size) * size * (players - size))
        expected = math.log10(weight.numerator) - math.log10(weight.denominator)
        assert logs[size - 1] == pytest.approx(expected, abs=1e-8)


def test_both_kernels_for_four_players():
    np.testing.assert_allclose(kernel_mass(4), [1, 3 / 4, 1])
    np.testing.assert_allclose(10 ** log10_lime_kernel(4), np.exp(-np.array([3, 2, 1]) / 4.5))


@pytest.mark.parametrize(("players", "pairs"), [(4, 7), (7, 40), (10, 511), (13, 900), (60, 500)])
def test_no_pair_is_drawn_twice_and_sizes_are_even(players, pairs):
    design = Design.draw(players, pairs, np.random.default_rng(0))
    assert len(np.unique(np.vstack([design.halves, ~design.halves]), axis=0)) == 2 * pairs
    assert (design.halves.sum(axis=1) == design.strata + 1).all()
    counts, (_, undrawn) = np.bincount(design.strata), design.weights(pairs)
    assert (counts[undrawn > 0] >= counts.max() - 1).all()


@quick
@given(st.lists(st.integers(0, 50), min_size=1, max_size=8), st.integers(0, 300))
def test_the_fair_share_is_the_highest_level_that_fits(needs, total):
    fitting = [level for level in range(max(needs) + 1) if np.minimum(needs, level).sum() <= total]
    assert fair_share(np.array(needs, dtype=float), total) == fitting[-1]


@pytest.mark.parametrize("estimator", [paired_shapley, kernel_shapley])
def test_outputs_share_one_run(estimator):
    members = members_of(np.arange(1024), 10)
    table = np.column_stack([members[:, :4].all(axis=1), members @ np.arange(10), np.zeros(1024)])
    estimate = estimator(Written(table), 500, np.random.default_rng(0))
    assert (
        np.abs(estimate.values[:, 0] - np.repeat([0.25, 0], [4, 6])) <= 4 * estimate.stderr[:, 0] + 1e-6
    ).all()
    np.testing.assert_allclose(estimate.values[:, 1], np.arange(10), atol=0.01)
    assert not estimate.values[:, 2].any()
