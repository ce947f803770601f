"""This words the disputed lesions, with everyone's answers."""

from collections.abc import Sequence
from typing import Any

from sonocadx.engine.core.wording import SIMULATED
from sonocadx.engine.observer.consensus import Consensus, Dispute
from sonocadx.engine.observer.disputes import said
from sonocadx.engine.render.table import TextTable
from sonocadx.engine.study.answers import Reading
from sonocadx.engine.study.form import CATEGORY, LIKELIHOOD, Response, short_title
from sonocadx.engine.study.lexicon import Descriptor
from sonocadx.engine.study.ratings import Rating


def as_response(rating: Rating) -> Response:
    response = Response(said(rating), comment=rating.comment)
    return response if rating.likelihood is None else response.with_likelihood(rating.likelihood)


def everyone(dispute: Dispute) -> dict[str, Response]:
    """Return each reading's answer under its name."""
    ratings = dispute.panel.ratings
    return {str(Reading(rating.reader, rating.session)): as_response(rating) for rating in ratings}


def answers_table(dispute: Dispute, questions: Sequence[Descriptor]) -> TextTable:
    """Give each reading a row, with the disputed questions and what else was said."""
    answers = everyone(dispute)
    asked = [question for question in questions if question.name in dispute.panel.disputed]
    if any(response.value(LIKELIHOOD) for response in answers.values()):
        asked.append(LIKELIHOOD)
    asked.sort(key=lambda question: question not in (CATEGORY, LIKELIHOOD))
    rows = [[who, *map(response.wording, asked), response.comment] for who, response in answers.items()]
    return TextTable("", ["Reading", *map(short_title, asked), "Comment"], rows)


def disputes_table(consensus: Consensus) -> TextTable:
    rows = []
    for lesion, dispute in consensus.disputes.items():
        answers = everyone(dispute)
        for question in consensus.questions:
            if question.name in dispute.panel.disputed:
                by_answer: dict[str, list[str]] = {}
                for reading, response in answers.items():
                    if question.name in response.choices:
                        by_answer.setdefault(response.wording(question), []).append(reading)
                sides = "; ".join(f"{answer} ({', '.join(who)})" for answer, who in by_answer.items())
                final = dispute.final.wording(question) if dispute.final else "open"
                rows.append([lesion, question.name, final, sides])
    title = f"{SIMULATED}. {consensus}" if consensus.simulated else str(consensus)
    return TextTable(title, ("Lesion", "Question", "Final", "Answers"), rows)


def consensus_document(consensus: Consensus) -> dict[str, Any]:
    def answers(response: Response) -> dict[str, Any]:
        likelihood = response.value(LIKELIHOOD)
        terms = {name: sorted(chosen) for name, chosen in response.choices.items() if name != LIKELIHOOD.name}
        return {
            "answers": terms,
            "likelihood": float(likelihood) if likelihood else None,
            "comment": response.comment,
        }

    disputes = [
        {
            "case": lesion,
            "disputed": list(dispute.panel.disputed),
            "splits_on_biopsy": dispute.panel.splits_on_biopsy,
            "readings": [
                {"reader": rating.reader, "session": rating.session, **answers(as_response(rating))}
                for rating in dispute.panel.ratings
            ],
            "final": dispute.final and answers(dispute.final),
        }
        for lesion, dispute in consensus.disputes.items()
    ]
    counts = {"agreed": consensus.agreed, "open": len(consensus.open)}
    return {**counts, "disputes": disputes, "simulated": consensus.simulated, "notes": consensus.notes}
