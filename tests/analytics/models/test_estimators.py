import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import f_oneway, pearsonr
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVR
from sklearn.utils.estimator_checks import check_estimator

from analytics import estimators
from analytics.estimators import MTJLRegressor, ReadingAbilityRegressor, TrajectoryKNN, UnderstandingSVR
from analytics.evaluation.anova import correlation, holm, screen_indicators
from analytics.evaluation.splits import half_splits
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


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", estimators.__all__)
def test_an_estimator_keeps_scikit_learns_conventions(name):
    results = check_estimator(getattr(estimators, name)(), on_fail=None)
    failed = {one["check_name"]: str(one["exception"]) for one in results if one["status"] == "failed"}
    four_classes = {"check_dtype_object": "The search tells at most 3 classes apart."}
    assert failed == (four_classes if name == "ChannelSearchKNN" else {})


seeds = st.integers(0, 999)


@given(seeds, st.integers(3, 30), st.integers(1, 9), st.floats(-2, 4), st.floats(0, 2))
def test_no_step_away_improves_on_mtjl_however_the_indicators_are_scaled(
    seed, people, trials, log_gamma, decades
):
    random, gamma = np.random.default_rng(seed), 10**log_gamma
    X, y = (
        random.normal(size=(people, trials, 6)) * np.logspace(-decades, decades, 6),
        random.normal(size=people),
    )
    model = MTJLRegressor(1, gamma).fit(X, y)

    def objective(weights):
        misses = ((X - X.mean(axis=0)) * weights).sum(axis=2) - (y - y.mean())[:, None]
        return (misses**2).sum() + (weights**2).sum() + gamma * np.linalg.norm(weights, "nuc")

    assert model.n_iter_ < model.max_iter
    assert objective(model.coef_) == pytest.approx(model.objective_[-1])
    others = [0.9 * model.coef_, 1.1 * model.coef_, MTJLRegressor(1, gamma, tol=1e-9).fit(X, y).coef_]
    assert objective(model.coef_) <= 1.0001 * min(map(objective, others))


@given(seeds, st.floats(0.01, 100), st.floats(-100, 100))
def test_estimates_do_not_depend_on_a_features_unit_and_stay_within_the_labels(seed, unit, zero):
    random = np.random.default_rng(seed)
    X, y = random.normal(size=(25, 3, 4)), random.uniform(2, 5, 20)
    X[random.random(X.shape) < 0.1] = np.nan
    for model, values in [(ReadingAbilityRegressor(), X), (UnderstandingSVR(), X[:, 0])]:
        plain, rescaled = (model.fit(v[:20], y).predict(v[20:]) for v in (values, values * unit + zero))
        assert rescaled == pytest.approx(plain, abs=0.01)
        assert y.min() <= plain.min() <= plain.max() <= y.max()


@given(seeds, st.integers(2, 6))
def test_neighbours_never_come_from_ones_own_group(seed, people):
    random = np.random.default_rng(seed)
    paths, groups = random.normal(size=(30, 5, 3)), np.arange(30) % people
    distances, near = TrajectoryKNN().fit(paths, random.integers(0, 3, 30), groups).kneighbors(paths, groups)
    assert not (groups[near] == groups[:, None]).any()
    assert (np.diff(distances, axis=1) > -1e-4).all()


@given(seeds, st.integers(2, 99), st.integers(2, 20))
def test_half_splits_are_halves_and_hold_everyone_out(seed, people, repeats):
    splits = half_splits(people, repeats, seed)
    assert splits.any(axis=0).all()
    assert set(splits.sum(axis=1)) <= {people // 2, people - people // 2}
