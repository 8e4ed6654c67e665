"""The kernels of the averaged vote, each against a few lines of numpy."""

import numpy as np
import pytest
from scipy.special import softmax

from crf_anndata._core import features
from crf_anndata._core.centre_model import CentreModel
from crf_anndata._core.course import Course
from crf_anndata._core.mean_field import BY_SHAPE, Cloud, Rule, unit_rows
from crf_anndata._core.separation import compare_pairs


@pytest.fixture
def profiles():
    values = np.random.default_rng(0).normal(size=(333, 9))
    return features.summarize(values, Course.from_samples(np.arange(9)))


@pytest.mark.parametrize("size_bias", [0.0, 0.1])
def test_settled_genes_hold_the_label_of_the_best_centre(profiles, size_bias):
    cloud = Cloud(profiles.shape, profiles.amplitude, 2.0)
    points = profiles.shape * (profiles.amplitude / np.hypot(profiles.amplitude, 2.0))[:, None]
    labels = cloud.start(points[:5], Rule(False, size_bias), sweeps=500).labels
    centres = np.array([points[labels == label].mean(0) for label in range(labels.max() + 1)])
    squares = ((points[:, None] - centres) ** 2).sum(2)
    pull = 2 * size_bias * squares[np.arange(333), labels].mean() * np.log(np.bincount(labels))
    np.testing.assert_array_equal(labels, (squares - pull).argmin(1))


def test_memberships_have_the_gibbs_form(profiles):
    centres, log_prior = profiles.shape[:4].copy(), np.log([0.1, 0.2, 0.3, 0.4])
    labelling, correlation = CentreModel(centres, np.zeros(4), log_prior, sharpness=1.5).weigh_up(
        profiles
    )
    cosines = profiles.shape @ centres.T
    expected = softmax(1.5 * profiles.amplitude[:, None] * cosines + log_prior, axis=1)
    np.testing.assert_allclose(labelling.membership, expected, atol=1e-5)
    np.testing.assert_allclose(correlation, cosines[np.arange(333), expected.argmax(1)], atol=1e-5)


def test_a_gene_with_gaps_is_compared_where_it_was_observed(profiles):
    gene = np.array([[1, np.nan, 3, 0, np.nan, 5, 2, 2, 8]])
    model = CentreModel(profiles.shape[:1].copy(), np.zeros(1), np.zeros(1))
    _, correlation = model.weigh_up(features.summarize(gene, Course.from_samples(np.arange(9))))
    seen = ~np.isnan(gene[0])
    assert correlation[0] == pytest.approx(
        np.corrcoef(gene[0, seen], model.centres[0, seen])[0, 1], abs=1e-5
    )


@pytest.mark.parametrize(("deviations_apart", "valley"), [(0, False), (3, False), (6, True)])
def test_a_valley_is_found_only_between_separate_classes(deviations_apart, valley):
    points = np.random.default_rng(0).normal(0, 0.05, (2000, 8)) + np.eye(8)[0]
    points[:, 1] += 0.05 * deviations_apart * np.repeat([-0.5, 0.5], 1000)
    cloud = Cloud(unit_rows(points), np.ones(2000), 0.0)
    partition = cloud.start(np.array([[1, -0.1], [1, 0.1]]), BY_SHAPE, sweeps=20)
    pairs = compare_pairs(cloud, partition)
    assert (pairs.valley[0, 1], pairs.noise_only[0, 1]) == (valley, deviations_apart == 0)
