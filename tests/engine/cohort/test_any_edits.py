"""Whatever edits are made, the study stays consistent, and undoing them all gives it back exactly."""

from contextlib import closing, suppress
from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from sonocadx.engine.cohort import correct, regroup
from sonocadx.engine.cohort.draft import Draft
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.storage.project import Project

NAME, VIEW = st.sampled_from("ACDZ"), st.lists(st.integers(1, 2), min_size=1, max_size=1)
EDIT = st.one_of(
    st.tuples(st.just(regroup.move_views), NAME, VIEW, NAME),
    st.tuples(st.just(regroup.split), NAME, VIEW, NAME),
    st.tuples(st.just(regroup.merge), st.tuples(NAME, NAME)),
    st.tuples(st.just(regroup.rename), NAME, NAME),
    st.tuples(st.just(correct.exclude), st.tuples(NAME)),
    st.tuples(st.just(correct.set_value), st.tuples(NAME), st.just("site"), st.sampled_from(["", "x"])),
)


def state(project):
    return replace(project.study, undo=(), redo=()), list(project.study.lesions), dict(project.truth)


@settings(max_examples=10)
@given(steps=st.lists(st.lists(EDIT, min_size=2, max_size=5), min_size=2, max_size=3))
def test_edits_in_any_order_are_undone_exactly(path, steps):
    with closing(Project(path)) as project:
        states = [state(project)]
        for edits in steps:
            draft = Draft(project, "a reason")
            for edit, *arguments in edits:
                with suppress(InputError):
                    edit(draft, *arguments)
            draft.consequences()
            draft.save()
            study = project.study
            assert all(study.lesion_of_case[views[0].id] == name for name, views in study.views_of.items())
            assert (len(study.views), project.truth.keys()) == (8, study.lesions.keys())
            if draft.events:
                states.append(state(project))
        for earlier in reversed(states[:-1]):
            draft = Draft(project)
            draft.undo()
            draft.save()
            assert state(project) == earlier
