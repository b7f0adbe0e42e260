"""The kit's families are proved, and the proof notices a family that is no good."""

import shutil

import pytest
from classroom.school import edit
from mcplings.authoring.family_proof import SEEDS, FamilyProof
from mcplings.base.errors import UsageError
from mcplings.course.catalog import KIT
from mcplings.course.families import FAMILIES, families_of, family_named
from mcplings.course.variants import practice

each_family = pytest.mark.parametrize("family", families_of(KIT), ids=lambda family: family.id)
RULES_OF_4711 = {
    "wrap_service": "header body cursor code suffix cancelled mean",
    "enforce_policy": "below footer once unopened",
    "serve_resources": "published newest markdown revisions two",
    "route_requests": "simple turns last defaults echo",
    "expose_database": "branches deleted lines label offset",
}


@pytest.fixture
def own(tmp_path):
    shutil.copytree(KIT / FAMILIES / "expose_database", tmp_path / FAMILIES / "own")
    return family_named(tmp_path, "own")


@pytest.mark.sweep
@each_family
def test_proof(grader, family):
    assert list(FamilyProof(grader, family, range(SEEDS)).problems()) == []


@each_family
def test_a_learners_notebook_still_matches_its_id(family):
    assert " ".join(practice(family, 4711).drawn["rules"].values()) == RULES_OF_4711[family.id]


@each_family
def test_each_rule_shows_in_the_task_and_the_answer(family):
    variants = [practice(family, seed) for seed in range(40)]
    for each in variants:
        assert len(each.hints) == 3
        compile(each.starter, "starter", "exec")
    drawn = variants[0].drawn
    for kind in drawn["rules"]:
        values = {each.drawn["rules"][kind] for each in variants}
        for template in ("task.md.j2", "answer.py.j2"):
            texts = {family.render(template, drawn | {"rules": drawn["rules"] | {kind: value}}) for value in values}
            assert len(texts) == len(values) > 2


def test_only_the_checks_get_the_hidden_table(own):
    edit(own.folder / "family.py", '{"names": names,', '{"hidden": {"fault": "PLANTED"}, "names": names,')
    exercise = practice(own, 1)
    assert "PLANTED" in exercise.all_checks.with_suffix(".json").read_text()
    assert "PLANTED" not in exercise.visible_checks.with_suffix(".json").read_text() + str(exercise.shown)


def test_variants_that_differ_only_in_names_are_refused(grader, own):
    edit(own.folder / "family.py", "rng.choice(pool)", "pool[0]")
    (problem,) = FamilyProof(grader, own, range(3)).problems()
    assert "same rules 100% of the time" in problem


@pytest.mark.sweep
def test_a_rule_that_is_not_graded_is_found(grader, own):
    edit(own.folder / "family.py", '"paging": [', '"colour": ["red", "blue"], "paging": [')
    (problem,) = FamilyProof(grader, own, range(1)).problems()
    assert "the answer for colour" in problem


@pytest.mark.parametrize(
    ("file", "old", "new", "says"),
    [
        ("family.py", "rng.choice(THEMES)", "rng.choice([])", r"family.py, line \d+: IndexError"),
        ("family.py", '"rules": rules,', "", "draw must give"),
        ("family.py", '"schema": schema', '"size": schema', "the same key"),
        ("task.md.j2", "{{ business }}", "{{ busyness }}", r"task.md.j2, line 4: .*busyness"),
        ("hints.md.j2", "{{ owner }}", "{% if %}", "hints.md.j2, line 1"),
        ("family.toml", "points = 10", "points = ", "family.toml"),
    ],
)
def test_an_authors_mistake_is_named(own, file, old, new, says):
    edit(own.folder / file, old, new)
    with pytest.raises(UsageError, match=says):
        assert practice(own, 1).starter
