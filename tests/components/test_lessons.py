import os
import re

import orjson
import pytest

from whybox.components.dashboard import create_app
from whybox.components.delivery import request_key
from whybox.components.lessons import check
from whybox.components.lessons.facts import fact_names, facts_of
from whybox.components.lessons.formula import Shown, fill, holds
from whybox.components.lessons.library import (
    BUILT_IN,
    FOLDER_VARIABLE,
    lesson_files,
    open_lesson,
    use_folder,
)
from whybox.components.pages.registry import PAGES
from whybox.components.query import Query
from whybox.explainers.errors import InputError

FACTS = {
    ("", "share"): Shown(0.9567, lambda share: "95.6%"),
    ("", "phi"): {"x1": -0.25, "a:b": 2},
    ("", "first"): "x1",
    ("other", "rows"): 12345,
}
#: A phone moves the cards, and the dark scheme swaps the shades.
PLACES_AND_SHADES = (
    r"\b(?:(?:on|to|at) the (?:left|right|top|bottom)|(?:over|under|beside) the stage"
    r"|(?:dark|light|pale|black|white)(?:e?r)?)\b"
)
OPENING = 'title = "Mine"\n[[step]]\ntitle = "One"\nview = "/shap?dataset=step"\ntext = "Fine."\n'
SECOND = OPENING + '[[step]]\ntitle = "Two"\n'
SHAP = 'view = "/shap?dataset=step"\n'
QUESTION = (
    SHAP + 'text = "a"\nquestion = {{ask = "a", explain = "{}", options = [{{text = "a", right = "{}"}}]}}'
)
TASK = (
    SHAP
    + 'text = "a"\ntask = {{ask = "a", done = "{}", needs = [{{check = "{}", hint = "a"}}], solution = "{}"}}'
)


@pytest.fixture(scope="module", autouse=True)
def app():
    """Links need an app, which knows their prefix."""
    return create_app()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, "")
    use_folder(tmp_path)
    return tmp_path


def look_up(view, name):
    return FACTS[view, name]


def render(address):
    path, _, search = address.partition("?")
    pieces = next(page for page in PAGES if page.path == path).render(Query(search))
    return {name: orjson.loads(body) for name, (_, body) in pieces.items()}


def words(node):
    if isinstance(node, dict):
        return words(node["props"].get("children"))
    return "".join(map(words, node)) if isinstance(node, list) else str(node or "")


def card(address):
    return words(render(address)["slot:lesson-body"])


@pytest.mark.parametrize(
    ("text", "filled"),
    [
        ("{share} of {other.rows}", "95.6% of 12,345"),
        ("{phi[first]} and {phi['a:b'] / 3}", "−0.25 and 0.667"),
        ("{abs(phi['x1']):%}, {max(1, 2) * -3}", "25%, −6"),
        ("v({{x1}}) is {share > 1}", "v({x1}) is no"),
    ],
)
def test_a_placeholder_becomes_its_value(text, filled):
    assert fill(text, look_up) == filled


def test_conditions_chain_and_combine():
    assert holds("-1 < phi['x1'] < 0 and (first == 'x2' or not share < 0.95)", look_up)
    assert not holds("0 < share < 0.95", look_up)
    assert not holds("1 / 0 > 0", look_up)
    with pytest.raises(InputError, match="true or false"):
        holds("share", look_up)


@pytest.mark.parametrize(
    "formula",
    ["print(1)", "first.upper()", "phi['x1'].real", "9 ** 9", "first * 9", "[share]", "lambda: 1", "phi", ""],
)
def test_a_formula_is_no_code(formula):
    with pytest.raises(InputError):
        fill(f"{{{formula}}}", look_up)


def test_built_in_lessons_type_no_results_places_or_shades():
    files = list(BUILT_IN.glob("*.toml"))
    assert len(files) == 8
    for step in (step for file in files for step in open_lesson(file).steps):
        texts = [step.text]
        if step.question:
            texts += [step.question.ask, step.question.explain]
        if step.task:
            texts += [step.task.ask, step.task.done, *(need.hint for need in step.task.needs)]
        prose = re.sub(r"\{.*?\}", "", " ".join(" ".join(texts).split()))
        assert not re.findall(r"\d[\d.,]*[\d%]", prose), step.title
        assert not re.findall(PLACES_AND_SHADES, prose), step.title
        # The settings are under the card on every screen.
        assert step.controls or "below" not in prose, step.title


def test_the_beams_rounds_sample_what_its_lesson_says():
    frames = render("/anchors?dataset=penguins&row=37&arms=two&lesson=beam&at=3")["story:player"]
    first, second = frames["frames"][frames["opening"] :][:2]
    assert (first["label"], second["label"]) == ("level 2 · round 1", "level 2 · round 2")
    assert re.search(rf"\b{len(first['bars']['arms']['rows'])} of the candidates", first["caption"])
    assert second["caption"].startswith("2 of the candidates")


@pytest.mark.parametrize(
    ("address", "facts"),
    [
        ("/anchors?dataset=sine", {"precision": "text:precision", "coverage": "text:coverage"}),
        ('/anchors?dataset=wiggly&search=greedy&rule={"x2":[null,0.5]}', {"precision": "text:precision"}),
        ("/anchors?dataset=iris", {"precision": "text:precision-forced", "counted": "text:precision"}),
        ("/lime?dataset=blobs&kernel=0.25", {"r2": "text:fit", "weight": "bars:weights"}),
        ("/shap?dataset=moons", {"base": "bars:waterfall", "phi": "bars:waterfall"}),
        ("/?dataset=moons", {"weight": "bars:lime-bars", "phi": "bars:shap-bars"}),
    ],
)
def test_facts_read_as_their_page_does(address, facts):
    path, _, search = address.partition("?")
    known, pieces = facts_of(path, Query(search)), render(address)
    for name, piece in facts.items():
        for number in known[name].values() if isinstance(known[name], dict) else [known[name]]:
            assert f'"{number.text}"' in orjson.dumps(pieces[piece]).decode()


def test_a_task_is_checked_against_the_dragged_box():
    task = "/anchors?dataset=sine&row=13&picks=precise&lesson=anchor&at=3&rule="
    assert "under the target" in card(task + '{"x":[0.2,0.8]}')
    assert "More is possible" in card(task + '{"x":[0.42,0.6]}')
    assert "Done" in card(task + '{"x":[0.41,0.67]}')
    # A lower target or another model would make any wide box pass.
    assert "under the target" in card(task + '{"x":[0.2,0.8]}&tau=0.5')
    assert "own page, model and point" in card(task + "{}&model=linear")
    assert "own page, model and point" in card(task + '{"x":[0.41,0.67]}&row=14')


def test_an_open_question_keeps_its_answer_and_the_frames_that_show_it():
    question = "/lime?dataset=blobs&row=52&lesson=lime&at=4"
    asking, answered = render(question), render(question + "&guess=3")
    assert asking["story:player"]["frames"][-1]["label"] == "weigh"
    assert answered["story:player"]["frames"][-1]["label"] == "explain"
    assert not re.search("right|weights are", orjson.dumps(asking["slot:lesson-body"]).decode())
    assert "You were right" in words(answered["slot:lesson-body"])
    assert "Not quite" in card(question + "&guess=1")


def test_a_lecturers_lessons_are_listed_in_order_and_may_replace_one(folder):
    for name in ["10-last", "9-lime", ".draft"]:
        (folder / f"{name}.toml").write_text(OPENING.replace("Mine", f"Mine {name}"))
    assert list(lesson_files())[-2:] == ["lime", "last"]
    listed = words(render("/lessons")["slot:lesson-list"])
    assert re.findall(r"Mine \d+-[a-z]+", listed) == ["Mine 9-lime", "Mine 10-last"]
    assert "LIME, step by step" not in listed
    assert "What is an anchor?" in listed


def test_an_edit_makes_a_new_view(folder):
    file, address = folder / "mine.toml", "/shap?dataset=step&lesson=mine"

    def keys():
        return [request_key("/shap", Query(search)) for search in ("lesson=mine", "dataset=step")]

    file.write_text(OPENING)
    before = keys()
    assert card(address) == "Fine."
    file.write_text(OPENING.replace("Fine.", "It is {prediction}."))
    os.utime(file, ns=(1, 1))
    assert card(address) == "It is 1.000."
    assert [new == old for new, old in zip(keys(), before, strict=True)] == [False, True]


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("view = ", "mine.toml: This is not TOML"),
        (SHAP, "mine.toml, step 2: “text” is missing"),
        (SHAP + "text = 3", "step 2: “text” must be text"),
        (SHAP + 'txt = "a"', "step 2: “txt” is not one of the keys"),
        ('view = "elsewhere"\ntext = "a"', "step 2: The view “elsewhere” is neither"),
        (SHAP + 'text = "{base +}"', "step 2: In “text”: “base +” cannot be read"),
        (
            SHAP + 'text = "It is {base, or so"',
            "step 2: In “text”: The brace in “{base, or so” is not closed",
        ),
        (
            SHAP + 'text = "{base and {gap}"',
            "step 2: In “text”: The brace in “{base and {gap}” is not closed",
        ),
        (SHAP + 'text = "It is base}"', "step 2: In “text”: The brace in “It is base}” closes nothing"),
        (SHAP + 'text = "{r2}"', "step 2: In “text”: This view has no fact “r2”. It has row,"),
        (SHAP + 'text = "{draws}"', "step 2: In “text”: This view has no fact “draws”"),
        (SHAP + 'text = "{other.base}"', "step 2: In “text”: There is no view “other”"),
        (SHAP + "text = \"{phi['age']}\"", "step 2: In “text”: phi has no “age”. It has x."),
        (SHAP + 'text = "a"\nclaims = ["base"]', "step 2: In “claims”: “base” must be true or false"),
        ('view = "/shap?datset=step"\ntext = "a"', "step 2: /shap?datset=step sets “datset”"),
        ('view = "/shap?dataset=stp"\ntext = "a"', "step 2: In /shap?dataset=stp: "),
        (QUESTION.format("{bse}", "exact"), "step 2: In “explain”: This view has no fact “bse”"),
        (QUESTION.format("{phi}", "exact"), "step 2: In “explain”: phi needs a name, as in phi['x']"),
        (QUESTION.format("{first * 2}", "exact"), "step 2: In “explain”: “first * 2” uses words"),
        (QUESTION.format("a", "exact or gp > 0"), "step 2: In “right”: This view has no fact “gp”"),
        (TASK.format("{yours.gp}", "exact", ""), "step 2: In “done”: The view “yours” has no fact “gp”"),
        (TASK.format("{yours.phi['y']}", "exact", ""), "step 2: In “done”: yours.phi has no “y”. It has x."),
        (TASK.format("a", "sum(gap) > 0", ""), "step 2: In “check”: “sum(gap)” is not allowed"),
        (TASK.format("a", "exact", "seed=1&rwo={row}"), "step 2: The solution sets “rwo”, which no page"),
        (TASK.format("a", "exact", "row={rwo}"), "step 2: In “solution”: This view has no fact “rwo”"),
    ],
)
def test_a_slip_is_reported_on_loading_with_its_file_step_and_cause(folder, rest, message):
    (folder / "mine.toml").write_text(SECOND + rest)
    listed, first_step = (
        words(render("/lessons")["slot:lesson-list"]),
        render("/shap?dataset=step&lesson=mine"),
    )
    for shown in (listed, words(first_step["slot:lesson-body"])):
        assert message in shown
        assert "mine.toml" in shown
    assert "bars:waterfall" in first_step


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        (SHAP + 'text = "a"\nframe = "late"', "mine.toml, step 2: No frame's label starts with “late”"),
        (SHAP + 'text = "a"\nclaims = ["base > 1"]', "assumes that base > 1, which is not so"),
        ('view = "/shap?dataset=step&row=-1"\ntext = "{base}"', "step 2: In /shap?dataset=step&row=-1"),
        (QUESTION.format("a", "base > 1"), "mine.toml, step 2: None of the question's options is right"),
    ],
)
def test_what_only_the_numbers_show_is_reported_at_its_step(folder, rest, message):
    (folder / "mine.toml").write_text(SECOND + rest)
    assert card("/shap?dataset=step&lesson=mine") == "Fine."
    assert message in card("/shap?dataset=step&lesson=mine&at=2&guess=0")


@pytest.mark.parametrize(
    "rest",
    [
        SHAP + 'text = "v({{x}) and v({{x}}) are {phi[first]:%}"',
        'view = "/shap?dataset=iris&step=2&shap_tab=kernel"\ntext = "{draws}"',
        SHAP + 'text = "{1 / (base - gap)} {1 / (base - gap):%} {min(phi[first], 0)}"',
        'view = "/lime?dataset=penguins"\ntext = "{weight[\'island\']}"\n'
        "claims = [\"value['island'] == 'Dream' and value['sex'] != answer and value[first] > 3\"]",
        'view = "/images"\ntext = "{chance[answer]} {chance[\'9\']}"',
        TASK.format("{yours.draws} {yours.phi['age']}", "yours.exact", "dataset=adult&shap_tab=kernel"),
    ],
)
def test_what_may_be_right_is_not_refused(folder, rest):
    (folder / "mine.toml").write_text(SECOND + rest)
    assert card("/shap?dataset=step&lesson=mine") == "Fine."


@pytest.mark.parametrize("file", sorted(BUILT_IN.glob("*.toml")), ids=lambda file: file.stem)
def test_a_copy_of_a_built_in_lesson_loads(folder, file):
    copy = folder / file.name
    copy.write_bytes(file.read_bytes())
    assert check.load_lesson(copy, Query("")) == open_lesson(file)


@pytest.mark.parametrize(
    "address",
    [
        *(f"{path}?dataset=iris" for path in ("/", "/anchors", "/lime", "/shap", "/study")),
        "/lime?dataset=iris&trust=seeds",
        "/shap?dataset=iris&shap_tab=kernel",
        "/images?image_unit=patches",
        "/images?image_tab=lime",
    ],
)
def test_the_check_knows_each_facts_name_and_kind(address):
    path, _, search = address.partition("?")
    facts = facts_of(path, Query(search))
    assert sorted(facts) == sorted(fact_names(path, Query(search)))
    for kind, names in {str: check.WORDS, bool: check.TRUTHS, dict: check.TABLES}.items():
        assert {name for name, fact in facts.items() if isinstance(fact, kind)} == names & set(facts)


def test_a_pasted_link_leaves_its_authors_place_behind(folder):
    pasted = "/shap?dataset=step&lesson=shapley&at=4&guess=1&present=1&row=3"
    rest = QUESTION.format("The reason", "exact").replace("/shap?dataset=step", pasted)
    (folder / "mine.toml").write_text(SECOND + rest)
    onward = render("/shap?dataset=step&lesson=mine")["slot:lesson-foot"][-1]["props"]["href"]
    assert onward == "/shap?dataset=step&row=3&lesson=mine&at=2"
    assert "Predict first" in card(onward)


def test_a_broken_file_or_folder_is_reported_on_the_list(folder, monkeypatch):
    (folder / "mine.toml").write_bytes(OPENING.encode("utf-16"))
    listed = words(render("/lessons")["slot:lesson-list"])
    assert "mine.toml: Save it as UTF-8." in listed
    assert "What is an anchor?" in listed
    with pytest.raises(InputError, match="no folder of lessons"):
        use_folder(folder / "absent")
    monkeypatch.setenv(FOLDER_VARIABLE, str(folder / "absent"))
    assert "does not exist" in words(render("/lessons")["slot:problems"])


def test_a_lecturers_text_stays_text(folder):
    text = "<b>a</b> [b](c) $d$"
    (folder / "mine.toml").write_text(OPENING.replace("Fine.", f"{text} **bold**"))
    (paragraph,) = render("/shap?dataset=step&lesson=mine")["slot:lesson-body"]
    plain, bold = paragraph["props"]["children"]
    assert (paragraph["type"], plain, bold["type"], words(bold)) == ("P", f"{text} ", "Strong", "bold")


def test_a_stale_link_still_shows_the_page():
    assert "no lesson “gone”" in card("/shap?dataset=step&lesson=gone")
    assert "must be from 1 to" in words(render("/shap?dataset=step&lesson=shapley&at=99")["slot:problems"])


def test_presenting_is_no_new_view():
    assert request_key("/lime", Query("seed=1&present=1")) == request_key("/lime", Query("seed=1"))


def test_the_manuals_example_works(folder):
    manual = (BUILT_IN.parents[2] / "docs" / "teaching.md").read_text(encoding="utf-8")
    (folder / "mine.toml").write_text(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1])
    assert "You were right" in card("/anchors?dataset=iris&row=28&tau=0.7&lesson=mine&guess=1")
    aids = render("/anchors?dataset=iris&row=28&lesson=mine&at=2")["slot:lesson-body"][-1]
    assert "Done" in card(aids["props"]["children"][0]["props"]["href"])
