"""The built-in model is an ensemble of networks that comes with the program."""

from collections.abc import Collection, Sequence

import numpy as np
from scipy.special import logit

from sonocadx.engine.frozen_model.model import Facts, MixedViewsError, Model, Targets
from sonocadx.engine.frozen_model.opinion import Examination, LogRatios
from sonocadx.engine.stats.measure import Z_95
from sonocadx.engine.study.frozen import Thresholds
from sonocadx.engine.study.marks import Method
from sonocadx.engine.study.records import View
from sonocadx.imaging.geometry import Mask
from sonocadx.imaging.opinion.card import Accuracy, read_card
from sonocadx.imaging.opinion.view import judge_view
from sonocadx.imaging.scan import Scan

_TARGET_SPECIFICITY = 0.9


class BuiltinModel(Model):
    def __init__(self) -> None:
        self.card = card = read_card()
        self._prior = float(logit(card.prevalence))
        self.facts = Facts(
            digest=card.digest,
            members=card.members,
            lesions=card.lesions,
            malignant=card.malignant,
            simulated=False,
            prevalence=card.prevalence,
            thresholds=Thresholds(
                at_sensitivity=float(logit(card.threshold)) - self._prior,
                at_specificity=float(logit(card.specificity_threshold)) - self._prior,
            ),
            targets=Targets(card.sensitivity, _TARGET_SPECIFICITY),
            method=Method.LEARNED,
            credits=card.credits,
        )

    def examine(self, scan: Scan, outline: Mask) -> Examination:
        return Examination(networks=judge_view(scan, outline))

    def score(self, views: Sequence[Examination], fingerprints: Collection[str] = ()) -> LogRatios:
        """Use only the members that were trained on none of the views."""
        judged = [view.networks for view in views if view.networks]
        logits = [dict(zip(view.members, view.logits, strict=True)) for view in judged]
        unseen = sorted(set(logits[0]).intersection(*logits))
        if len(unseen) < 2:
            raise MixedViewsError(
                "These views are of different lesions that the built-in model was trained on. "
                "Give the views of one lesion."
            )
        members = np.mean([[view[member] for member in unseen] for view in logits], axis=0) - self._prior
        # So few members have no usable percentiles.
        mean, reach = float(members.mean()), Z_95 * float(members.std(ddof=1))
        seen = sorted({view.training.data_set for view in judged if view.training})
        return LogRatios(mean, mean - reach, mean + reach, members, np.array(unseen), seen)

    def accuracy(self) -> Sequence[Accuracy]:
        return self.card.accuracy

    def leaves_out(self, view: View) -> bool:
        """Calipers bar no view, since the networks were trained to ignore them."""
        return view.doppler
