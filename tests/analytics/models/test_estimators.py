import numpy as np
import pytest
from scipy.stats import f_oneway, pearsonr
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVR

from analytics.estimators import MTJLRegressor, TrajectoryKNN, UnderstandingSVR
from analytics.evaluation.anova import correlation, holm, screen_indicators
from analytics.models.behaviour import page_features
from analytics.pointer.trajectories import PATH_FEATURES, path_features, resample, visit_trajectory
from analytics.visit import Visit


@pytest.mark.parametrize("gamma", [0.1, 3, 8, 1000])
@pytest.mark.parametrize("trials", [2, 9])
def test_mtjl_reaches_the_known_optimum_of_an_orthonormal_design(gamma, trials):
    random = np.random.default_rng(0)
    raw = random.normal(size=(trials, 20, 5))
    X = np.linalg.qr(raw - raw.mean(axis=1, keepdims=True))[0].transpose(1, 0, 2)
    y = random.normal(size=20) * 3
    left, sizes, right = np.linalg.svd(np.einsum("ptd,p->td", X, y), full_matrices=False)
    best = left * np.maximum(sizes - gamma / 2, 0) / 2 @ right

    def objective(weights, biases):
        misses = (X * weights).sum(axis=2) + biases - y[:, None]
        return (misses**2).sum() + (weights**2).sum() + gamma * np.linalg.norm(weights, "nuc")

    model = MTJLRegressor(1, gamma).fit(X, y)
    assert objective(model.coef_, model.intercept_) == pytest.approx(objective(best, y.mean()), rel=2e-4)


def test_without_gamma_each_trial_is_a_ridge_on_the_people_who_have_it():
    random = np.random.default_rng(1)
    X, y = random.normal(size=(20, 2, 3)), random.normal(size=20)
    X[:5, 0] = np.nan
    model = MTJLRegressor(2, 0).fit(X, y)
    assert model.coef_[0] == pytest.approx(Ridge(2).fit(X[5:, 0], y[5:]).coef_)
    assert model.predict(X[:5]) == pytest.approx(Ridge(2).fit(X[:, 1], y).predict(X[:5, 1]))


def test_screening_and_correlation_match_scipy():
    values, scores = np.random.default_rng(2).normal(size=(21, 2)), np.arange(21.0)
    found, expected = screen_indicators(values, scores), f_oneway(values[:11], values[11:])
    assert found.f == pytest.approx(expected.statistic)
    assert found.p_value == pytest.approx(expected.pvalue)
    assert correlation(values[:, 0], scores) == pytest.approx(tuple(pearsonr(values[:, 0], scores)))
    assert holm(np.array([0.04, np.nan, 0.01, 0.03])) == pytest.approx(
        [0.06, np.nan, 0.03, 0.06], nan_ok=True
    )


def test_svr_and_knn_match_scikit_learn():
    random = np.random.default_rng(3)
    X, y = random.normal(5, 3, (60, 4)), random.integers(2, 6, 60)
    expected = SVR().fit(scale(X), y).predict(scale(X)).clip(2, 5)
    assert UnderstandingSVR().fit(X, y).predict(X) == pytest.approx(expected, abs=0.01)
    paths = random.normal(size=(70, 11, 3))
    flat = paths[:, :, 1:].reshape(70, -1)
    expected = KNeighborsClassifier(5).fit(flat[:60], y).predict_proba(flat[60:])
    assert TrajectoryKNN(5).fit(paths[:60], y).predict_proba(paths[60:]) == pytest.approx(expected)


def test_a_corner_has_its_geometry_on_any_screen():
    path = resample([0, 500, 1000], [0, 0, 800], [0, 600, 600], (800, 600))
    features = dict(zip(PATH_FEATURES, path_features(path[None])[0], strict=True))
    assert [features[name] for name in ("straightness", "deviation", "area")] == pytest.approx(
        [0.5**0.5, 0.5**0.5, 0.5]
    )


def test_a_resting_pointer_does_not_drift_toward_its_next_move():
    visit = Visit.from_arrays(
        [[0, 100, 100], [9000, 900, 100]], [[0, 0]], [[0, 0, 9, 9]], (1000, 500), 10_000
    )
    assert visit_trajectory(visit)[50] == pytest.approx([4.5, 0.1, 0.2])


def test_page_features_leave_gaze_unknown_without_a_webcam():
    features = page_features(60, [0, 30, 30, 0, 0, 0], [60, 0], [100, 300])
    assert (features["read_share"], features["unevenness"], features["follow_share"]) == (0.25, 0.75, 0.5)
    assert np.isnan(features["gaze_share"])
