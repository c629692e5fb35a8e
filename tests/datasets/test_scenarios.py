import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from whybox import InputError
from whybox.datasets.catalog import DATASETS
from whybox.datasets.dataset import Dataset
from whybox.datasets.scenario import _built_in, build_scenario, scenario
from whybox.explainers.progress import WAITING, watching

PAIRS = [(key, model) for key, entry in DATASETS.items() for model in entry.models]
NO_LINE_FITS = {"sine", "xor", "circles"}


@pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning", "error::FutureWarning")
@pytest.mark.parametrize(("key", "model"), PAIRS)
def test_every_pair_beats_a_constant_guess_if_it_can(key, model):
    built = scenario(key, model)
    held_out = built.dataset.held_out
    truth, answers = built.truth[held_out], built.answers[held_out]
    assert held_out[built.default_row]
    if built.dataset.task == "regression":
        assert built.score == pytest.approx(1 - np.mean((truth - answers) ** 2) / truth.var())
        assert built.score > 0.05
        return
    assert built.score == pytest.approx(np.mean(truth == answers))
    assert set(built.misclassified) == set(np.flatnonzero(held_out & (built.truth != built.answers)))
    if model == "linear" and key in NO_LINE_FITS:
        assert built.score < 0.65
    else:
        assert built.score > np.bincount(truth).max() / len(truth) + 0.05


def test_the_catalog_is_read_without_the_heavy_libraries():
    code = "import sys, whybox.datasets.scenario; print(sorted({'sklearn', 'torch'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_shipped_tables_keep_their_rows_text_and_blanks():
    adult, penguins = DATASETS["adult"].load(), DATASETS["penguins"].load()
    assert adult.labels.value_counts().to_dict() == {"At most 50K": 24_720, "Over 50K": 7_841}
    blanks = adult.table.isna().sum()
    assert blanks[blanks > 0].to_dict() == {"work class": 1836, "occupation": 1843, "country": 583}
    assert penguins.labels.value_counts().to_dict() == {"Adelie": 152, "Gentoo": 124, "Chinstrap": 68}
    assert penguins.table["sex"].isna().sum() == 11
    assert set(penguins.table["island"]) == {"Biscoe", "Dream", "Torgersen"}


def test_bundled_labels_keep_their_meaning():
    assert DATASETS["cancer"].load().labels.value_counts().to_dict() == {"Benign": 357, "Malignant": 212}
    iris = DATASETS["iris"].load()
    assert set(iris.labels[iris.table["petal length (cm)"] < 2]) == {"Setosa"}


def test_a_subsample_is_stated():
    assert "3,500 of the 24,420" in scenario("adult", "svm").note
    assert scenario("adult").note == ""


def test_racing_threads_train_once():
    _built_in.cache_clear()
    said = []

    def ask(_):
        with watching(lambda done, doing: said.append(doing)):
            return scenario("wine")

    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(ask, range(6))) == {scenario("wine", "forest")}
    assert [doing for doing in said if doing not in (None, WAITING)] == ["Training the random forest on Wine"]


def test_cancelled_training_can_be_asked_for_again():
    def cancel(done, doing):
        raise InterruptedError

    _built_in.cache_clear()
    with watching(cancel), pytest.raises(InterruptedError):
        scenario("iris")
    assert scenario("iris").score > 0.9


@pytest.mark.parametrize(("keys", "named"), [(("nope",), "dataset"), (("moons", "exact"), "model")])
def test_unknown_keys_are_refused(keys, named):
    with pytest.raises(InputError, match=f"{named} must be one of"):
        scenario(*keys)


def own_classifier(labels, held_out):
    table = pd.DataFrame({"p": [0.99, 0.55, 0.25, 0.1, 0.8, 0.3], "town": list("zaaaab")})
    dataset = Dataset("own", "Own", table, labels, "classification", np.array(held_out, dtype=bool))
    return build_scenario(dataset, lambda rows: rows["p"], "own", class_names=["no", "yes"])


def test_rows_are_ranked_for_any_classifier():
    built = own_classifier(pd.Series(["no", "no", "no", "maybe", None, "no"]), [1, 1, 1, 1, 1, 0])
    assert built.answers.tolist() == [1, 1, 0, 0, 1, 0]
    assert built.truth.tolist() == [0, 0, 0, -1, -1, 0]
    assert built.score == 0.25
    assert built.near_boundary.tolist() == [1, 2, 4, 3, 0]
    assert built.misclassified.tolist() == [0, 3, 1]
    assert built.default_row == 2
    assert set(built.box.features[1].categories) == {"a", "b", "z"}
    assert (len(built.box.reference), built.box.model_rows) == (1, 0)


def test_without_labels_or_a_split_all_rows_are_candidates():
    built = own_classifier(None, [0] * 6)
    assert (built.truth, built.score, built.misclassified.tolist()) == (None, None, [])
    assert built.near_boundary.tolist() == [1, 5, 2, 4, 3, 0]


def test_rows_are_ranked_for_any_regression():
    table, labels = pd.DataFrame({"x": [1.0, 2, 4, 5, 9, 0]}), pd.Series([1, 5, None, 4, 9, 0])
    dataset = Dataset("own", "Own", table, labels, "regression", np.arange(6) < 5)
    built = build_scenario(dataset, lambda rows: rows["x"], "own")
    assert built.near_boundary.tolist() == [2, 3, 1, 0, 4]
    assert built.misclassified.tolist() == [1, 3]
    assert (built.score_name, built.score) == ("R²", pytest.approx(1 - 10 / 32.75))
