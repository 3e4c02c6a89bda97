"""The ways in which a run fails through no mistake in its input."""


class DivergedError(ArithmeticError):
    """Training has produced a number that is not finite."""


class ProcessGroupError(ConnectionError):
    """The processes of a run have lost touch, or no longer agree."""
