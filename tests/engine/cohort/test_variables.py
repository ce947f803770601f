"""Variables, their levels and filters pick the lesions that a person would pick by hand."""

from contextlib import closing
from dataclasses import replace

import pytest

from sonocadx.engine.cohort import filters
from sonocadx.engine.cohort.levels import levels
from sonocadx.engine.cohort.selection import select
from sonocadx.engine.cohort.variables import Variable, variable, variables
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.records import Lesion, Study

STORED = [
    {"site": "Guy's and St Thomas'", "birads": "3", "size": "9.9"},
    {"site": "Łódź", "birads": "4A", "size": "10"},
    {"site": "łódź", "birads": "4c", "size": "20"},
    {"site": "Rio, Brazil", "birads": "5"},
    {"birads": "0", "size": "35"},
]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    path = tmp_path_factory.mktemp("variables") / "S.sonocadx"
    lesions = {name: Lesion(name, "", True, stored) for name, stored in zip("abcde", STORED, strict=True)}
    lesions["f"] = Lesion("f", "", True, {"site": "Łódź"}, excluded="implant")
    with closing(Project.create(path)) as created:
        created.commit(Study(lesions), {})
    with closing(Project(path)) as opened:
        yield opened


@pytest.mark.parametrize(
    ("where", "taken"),
    [
        ("", "abcde"),
        ("SITE = ŁÓDŹ", "bc"),
        ("site=Guy's and St Thomas' and size<20", "a"),
        ("site=Rio, Brazil", "d"),
        ("site='Łódź'|missing", "bce"),
        ("site!=Łódź", "ad"),
        ("size≥10, size<=20", "bc"),
        ("size=missing", "d"),
        ("birads=4", "bc"),
        ("birads>=4b", "cd"),
        ("birads>4;label=unknown", "d"),
        ("birads<4", "a"),
    ],
)
def test_a_filter_takes_what_it_says(project, where, taken):
    assert "".join(select(project, where).lesions) == taken


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("site", "compares nothing"),
        ("sight=A", "no variable 'sight'"),
        ("site=Lodz", "no lesion has the site 'lodz'"),
        ("site>3", "use = or !="),
        ("size>1,5", "'1,5' is not a number"),
        ("size=1,5", "decimal with a point"),
        ("size>3 and sight=A", "not a number"),
    ],
)
def test_a_slip_in_a_filter_is_refused(project, where, cause):
    with pytest.raises(InputError, match=cause):
        select(project, where)


def test_those_left_out_are_counted_by_their_first_reason(project):
    assert select(project, "site=Łódź and size>10").reasons == {
        "outside the filter site=Łódź": 3,
        "outside the filter size>10": 1,
        "excluded (implant)": 1,
    }


def test_levels_are_in_order_with_the_missing_last(project):
    def members(found):
        return {level.name: level.members.nonzero()[0].tolist() for level in found}

    assert list(members(levels(variable(project, "Size"), "abcde")).items()) == [
        ("under 10 mm", [0]),
        ("10 to under 20 mm", [1]),
        ("20 mm or more", [2, 4]),
        ("not known", [3]),
    ]
    weights = Variable.of("weight", {name: str(50 + place) for place, name in enumerate("abcdefghi")})
    assert members(levels(weights, "abcdefghi")) == {
        "under 53": [0, 1, 2],
        "53 to under 56": [3, 4, 5],
        "56 or more": [6, 7, 8],
    }
    sites = Variable.of("site", {"a": "10", "b": "2"})
    assert [level.name for level in levels(sites, "ab")] == ["2", "10"]


def test_a_site_is_one_however_its_accents_spaces_and_capitals_were_typed():
    typed = ["Zu\u0308rich West", "Zürich West", "Zürich West", "ZÜRICH\u00a0West.", "Zurich West"]
    site = Variable.of("site", dict(zip("abcde", typed, strict=True)))
    found = {level.name: level.members.sum() for level in levels(site, "abcde")}
    assert found == {"Zürich West": 4, "Zurich West": 1}
    (condition,) = filters.read_filter("site='zu\u0308rich west'", ["site"])
    assert list(map(filters.tester(condition, site), site.values.values())) == [True] * 4 + [False]


def test_derived_variables_and_an_exclusion_that_reaches_the_features(small_demo, cli):
    with closing(Project(small_demo)) as project:
        found = {known.name: known.values for known in variables(project)}
        name, views = next(iter(project.study.views_of.items()))
        assert found["size"][name] == round(max(project.mark(view).size.longest_mm for view in views), 1)
        assert found["age"][name] == project.truth[name].age
        assert len(set(found["scanner"].values())) == 1
        excluded = project.study.lesions[name]._replace(excluded="implant")
        project.save_study(replace(project.study, lesions={**project.study.lesions, name: excluded}))
    assert len({view["case"] for view in cli.json("features", small_demo)["views"]} - {name}) == 29
    assert name not in cli.out
    assert "Lesions that are excluded, left out: 1." in cli.err


def test_credits_follow_the_lesions():
    lesions = {"a": Lesion("a", "", True, credit="A"), "b": Lesion("b", "", True)}
    study = Study(lesions, credits=("A", "From format 2"))
    assert (study.credits_of("a"), study.credits_of("b")) == (("A",), ("From format 2",))
