import pickle
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from whybox import BlackBox, InputError, find_anchor, fit_lime, shapley_values
from whybox.datasets.reading.fitted import fitted_scenario
from whybox.datasets.reading.model_files import load_model

torch = pytest.importorskip("torch")
ROWS = np.random.default_rng(0).normal(size=(17, 3))


class Ending(torch.nn.Module):
    def __init__(self, body, end):
        super().__init__()
        self.body, self.end = body, end

    def forward(self, rows):
        return self.end(self.body(rows))


def test_a_module_is_steady_and_left_as_found():
    module = torch.nn.Sequential(torch.nn.Linear(3, 8), torch.nn.Dropout(), torch.nn.Linear(8, 3))
    module[0].eval()
    box = BlackBox(module, ROWS)
    np.testing.assert_array_equal(box.scores(box.reference), box.scores(box.reference))
    assert [part.training for part in module.modules()] == [True, False, True, True]
    assert box.output.unit == "score"


@pytest.mark.parametrize("width", [1, 3])
@pytest.mark.parametrize(
    "end",
    [
        lambda scores: scores.squeeze(),
        lambda scores: {"logits": scores, "hidden": scores * 0, "loss": None},
        lambda scores: {"price": scores},
        lambda scores: SimpleNamespace(logits=scores),
        lambda scores: (scores,),
    ],
)
def test_the_scores_are_found_in_what_a_module_returns(end, width):
    body = torch.nn.Linear(3, width)
    box, expected = BlackBox(Ending(body, end), ROWS), body(torch.tensor(ROWS).float()).detach()
    for count in (1, 3, 17):
        np.testing.assert_allclose(box.scores(box.reference[:count]), expected[:count], atol=1e-6)


def test_one_of_several_heads_must_be_chosen():
    module = Ending(torch.nn.Identity(), lambda rows: {"mean": rows[:, 0], "spread": rows[:, 1]})
    with pytest.raises(InputError, match=r"'mean', 'spread'.*output="):
        shapley_values(BlackBox(module, ROWS), ROWS[0])
    box = BlackBox(module, ROWS, output="spread")
    np.testing.assert_allclose(box.scores(box.reference)[:, 0], ROWS[:, 1], atol=1e-6)


@pytest.mark.parametrize("form", [np.asarray, torch.tensor, pd.DataFrame])
def test_a_module_that_takes_indices_is_explained_by_every_method(form):
    table = torch.nn.Embedding.from_pretrained(torch.tensor([[0.0], [1], [4], [9]]))
    module = Ending(table, lambda looked_up: looked_up[:, 0, 0])
    rows = np.random.default_rng(0).integers(0, 4, (60, 2))
    box = BlackBox(module, form(rows))
    result = shapley_values(box, [3, 1])
    np.testing.assert_allclose(result.values, [9 - (rows[:, 0] ** 2).mean(), 0], atol=1e-5)
    first = box.features[0].name
    assert fit_lime(box, [3, 1]).weights.abs().idxmax() == first
    assert [each.feature for each in find_anchor(box, [3, 1]).rule.conditions] == [first]


def test_a_function_gets_the_tensor_that_it_was_written_for():
    data = torch.tensor(ROWS, dtype=torch.float32)
    box = BlackBox(lambda rows: rows.sigmoid() @ torch.ones(3), data)
    assert shapley_values(box, data[2]).target.value == pytest.approx(float(data[2].sigmoid().sum()))


@pytest.mark.parametrize("shapes", [None, [{0: torch.export.Dim("rows", max=8)}]])
def test_an_exported_program_takes_any_batch_and_never_drops_out(tmp_path, shapes):
    layers = [torch.nn.Linear(3, 8), torch.nn.BatchNorm1d(8), torch.nn.Dropout(), torch.nn.Linear(8, 2)]
    module = torch.nn.Sequential(*layers)
    torch.export.save(
        torch.export.export(module, (torch.ones(4, 3),), dynamic_shapes=shapes), tmp_path / "n.pt2"
    )
    model = pickle.loads(pickle.dumps(load_model(tmp_path / "n.pt2")))
    scenario = fitted_scenario(model, pd.DataFrame(ROWS, columns=list("abc")))
    expected = module.eval()(torch.tensor(ROWS, dtype=torch.float32)).detach()
    np.testing.assert_allclose(scenario.box.scores(scenario.codes), expected, atol=1e-5)


def test_a_truncated_program_names_the_cause(tmp_path):
    path = tmp_path / "m.pt2"
    torch.export.save(torch.export.export(torch.nn.Linear(2, 2), (torch.ones(2, 2),)), path)
    whole = path.read_bytes()
    for length in (len(whole) // 7, len(whole) // 2, len(whole) - 30, len(whole) - 9):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match=r"m\.pt2 is cut short"):
            load_model(path)
