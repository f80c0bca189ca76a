"""The monthly run as a table. From each step, the first row whose condition holds is taken."""

from enum import StrEnum

from delphi.desk.protocol import Move

# The seconds to wait before each further try of a step. The clients have already retried each request.
WAITS = (2.0, 10.0)


class Step(StrEnum):
    SCORE = "SCORE"
    SCREEN = "SCREEN"
    INDEX = "INDEX"
    DEBATE = "DEBATE"
    DONE = "DONE"
    STOPPED = "STOPPED"


TRANSITIONS = (
    Move(Step.SCORE, Step.SCORE, when="may_retry"),
    Move(Step.SCORE, Step.STOPPED, when="is_stuck"),
    Move(Step.SCORE, Step.SCREEN),
    Move(Step.SCREEN, Step.SCREEN, when="may_retry"),
    Move(Step.SCREEN, Step.STOPPED, when="is_stuck"),
    Move(Step.SCREEN, Step.INDEX),
    Move(Step.INDEX, Step.INDEX, when="may_retry"),
    Move(Step.INDEX, Step.STOPPED, when="is_stuck"),
    Move(Step.INDEX, Step.DEBATE),
    Move(Step.DEBATE, Step.DEBATE, when="may_retry"),
    Move(Step.DEBATE, Step.STOPPED, when="is_stuck"),
    Move(Step.DEBATE, Step.DONE),
)
FINAL = (Step.DONE, Step.STOPPED)
