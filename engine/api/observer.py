"""These set up and run a reader study, here and with readers elsewhere."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from sonocadx.engine.api.base import FilePath, StudyBase, full_path, names
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.frozen_model.aid import compute_aid
from sonocadx.engine.observer.computer_reader import add_computer_reader, remove_computer_reader
from sonocadx.engine.observer.consensus import read_consensus, settle_typed
from sonocadx.engine.observer.consensus_tables import consensus_document
from sonocadx.engine.observer.design import current_plan, propose, save_plan
from sonocadx.engine.observer.progress import board_document, read_board
from sonocadx.engine.observer.reader_mode import set_password
from sonocadx.engine.observer.remote.merge import merge
from sonocadx.engine.observer.remote.merge_tables import merge_document
from sonocadx.engine.observer.remote.open_package import Package
from sonocadx.engine.observer.remote.write_package import write_package
from sonocadx.engine.observer.revision import Revision, revised
from sonocadx.engine.storage.answers_folder import spare_place
from sonocadx.engine.storage.observer_files import require_protocol
from sonocadx.engine.study.reconcile import KEEP_FILE, KEEP_PROJECT
from sonocadx.engine.tables.lexicons import own_question


class ObserverMethods(StudyBase):
    def design(
        self,
        *,
        readers: Sequence[str] | None = None,
        lexicon: FilePath | None = None,
        sessions: int | None = None,
        gap: int | None = None,
        lesions: Sequence[str] | None = None,
        teaching: Sequence[str] | None = None,
        ask: Sequence[str] | None = None,
        questions: Mapping[str, Sequence[str]] | None = None,
        checklists: Mapping[str, Sequence[str]] | None = None,
        drop_questions: Sequence[str] = (),
        briefing: str | None = None,
        show: Sequence[str] | None = None,
        seed: int | None = None,
        aided: int | None = None,
        model: FilePath | None = None,
        prevalence: float | None = None,
        interval: bool | None = None,
        aided_only: Sequence[str] | None = None,
        move_markers: bool = False,
        reason: str = "",
        dry_run: bool = False,
    ) -> dict[str, Any]:
        """Set up or amend the reader study, as `sonocadx design` does. What is not named stays as it is.

        `questions` and `checklists` map a title to its answers. The result has the `changes`, whether they
        are an `amendment`, whether they were `recorded`, and `notes` on what the design lacks.
        """
        if prevalence is not None and model is None:
            raise InputError("The prevalence changes the computer's outputs, so it needs a model.")
        own = [own_question(title, names(terms)) for title, terms in (questions or {}).items()]
        own += [
            own_question(title, names(terms), several=True) for title, terms in (checklists or {}).items()
        ]
        with self._opened() as project:
            revision = Revision(
                readers=_names(readers),
                lexicon=None if lexicon is None else str(lexicon),
                sessions=sessions,
                gap_days=gap,
                lesions=_names(lesions),
                teaching=_names(teaching),
                ask=_names(ask),
                add_questions=own,
                drop_questions=names(drop_questions),
                briefing=briefing,
                show=_names(show),
                seed=seed,
                aided_sessions=aided,
                aid=None if model is None else finish(compute_aid(project, Path(model), prevalence)),
                show_interval=interval,
                aided_only=_names(aided_only),
                move_markers=move_markers,
            )
            proposal = propose(project, plan := revised(current_plan(project), revision))
            if not dry_run:
                save_plan(project, plan, reason=reason, agreed=proposal.changes)
        return {
            "changes": list(proposal.changes),
            "amendment": proposal.is_amendment,
            "recorded": not dry_run,
            "notes": proposal.advice,
        }

    def computer_reader(
        self, model: FilePath | None = "builtin", *, prevalence: float | None = None
    ) -> list[str]:
        """Add a model to the reader study as one more reader or, with None, remove it. Return notes."""
        with self._opened() as project:
            if model is None:
                remove_computer_reader(project)
                return []
            return add_computer_reader(project, finish(compute_aid(project, Path(model), prevalence)))

    def reader_password(self, password: str) -> None:
        """Set the password for leaving reader mode. An empty one removes it."""
        with self._opened() as project:
            set_password(project, password)

    def board(self) -> dict[str, Any]:
        """Say where each reader stands, with the keys of `sonocadx board --json`."""
        with self._opened() as project:
            require_protocol(project)
            board = read_board(project)
            assert board is not None
            return board_document(project, board)

    def package(self, reader: str, out: FilePath = ".", *, aided: bool = True) -> dict[str, Any]:
        """Write a reader's package to a file or folder, as `sonocadx package` does."""
        with self._opened() as project:
            return finish(write_package(project, " ".join(reader.split()), full_path(out), aided))._asdict()

    def merge(self, *files: FilePath, keep: str = "", reason: str = "") -> dict[str, Any]:
        """Add answers files, as `sonocadx merge` does. If `merged` comes back false, see `conflicts`."""
        if keep not in ("", KEEP_PROJECT, KEEP_FILE):
            raise InputError(f"keep is '{keep}', but must be '{KEEP_PROJECT}' or '{KEEP_FILE}'.")
        with self._opened() as project:
            return merge_document(finish(merge(project, list(map(full_path, files)), keep, reason)))

    def consensus(
        self,
        final: Mapping[str, Mapping[str, str]] | None = None,
        *,
        majority: bool = False,
        reason: str = "",
    ) -> dict[str, Any]:
        """List the disputed lesions, as `sonocadx consensus` does, after recording any final readings.

        `final` maps a lesion to its answers, as in `{"17": {"shape": "oval", "birads": "4a"}}`.
        """
        with self._opened() as project:
            if final or majority:
                typed = {
                    str(lesion): {q: str(a) for q, a in said.items()}
                    for lesion, said in (final or {}).items()
                }
                settle_typed(project, typed, majority, reason)
            return consensus_document(read_consensus(project))


def answers(package: FilePath, out: FilePath = ".") -> dict[str, Any]:
    """Write the answers file of a reader's package, as `sonocadx answers` does."""
    with closing(Package(full_path(package), spare_place())) as opened:
        return opened.write_answers(full_path(out))._asdict()


def _names(given: Sequence[str] | None) -> tuple[str, ...] | None:
    return None if given is None else tuple(map(str, names(given)))
