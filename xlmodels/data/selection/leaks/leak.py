"""Why a column may give the answer away."""

from dataclasses import dataclass
from enum import Enum

from xlmodels.names import listed


class Sign(Enum):
    """What gives a leak away, in the words of the verdict."""

    RESTATES = "restates the target"
    COMPUTED = "seems computed from the target with {others}"
    RATIO_OF_TARGET = "a ratio computed from the target"
    RATIO_OF_RESULT = "a ratio computed from another result"
    FAILURE = "another result, known only after the test"
    MOSTLY_EQUAL = "another result, equal to the target in most rows"
    SAME_KIND = "another result of the same kind"
    NAMED_AS_RESULT = "named like another measured result"
    FOLLOWS_CLOSELY = "follows the target closely, like another result or a prediction of it"
    AMONG_RESULTS = "stands among the measured results"
    AFTER_TARGET = "stands after the target, where results are kept"


@dataclass(frozen=True)
class Leak:
    """Only a certain one is left out unasked. `others` are the columns it was computed with."""

    sign: Sign
    is_certain: bool
    others: tuple[str, ...] = ()

    @property
    def is_result(self) -> bool:
        """Whether the column was itself measured in the test."""
        return self.sign in (Sign.FAILURE, Sign.MOSTLY_EQUAL, Sign.SAME_KIND)

    @property
    def text(self) -> str:
        return self.sign.value.format(others=listed(self.others))
