"""A study's claims, written down before it runs as comparisons that its numbers then decide."""

import operator
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import Field, field_validator

from experiments.studies.estimates import Estimate
from game_core.errors import InputError, unknown
from game_core.settings import Settings

Estimates = Mapping[str, Estimate]

_OPERATORS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_NUMBER = r"\d+(?:\.\d+)?(?:e-?\d{1,2})?"
_FIGURE = r"\b[a-z][\w-]*\.\w+"
_COMPARISON = re.compile(
    rf"(?P<left>{_FIGURE})\s*(?P<operator>[<>]=?)\s*"
    rf"(?:(?P<number>-?{_NUMBER})|(?:(?P<factor>{_NUMBER})\s*\*\s*)?"
    rf"(?P<right>{_FIGURE})\s*(?P<offset>[+-]\s*{_NUMBER})?)"
)


@dataclass(frozen=True)
class Verdict:
    """Whether a claim is shown, in words, and its comparisons with the numbers filled in."""

    claim: str
    verdict: str
    measured: list[str]


class Finding(Settings):
    """A claim that is shown if all of its comparisons hold, such as `a.gap < b.gap - 1`."""

    claim: str
    check: tuple[str, ...] = Field(min_length=1)

    @field_validator("check", mode="before")
    @classmethod
    def _from_one(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @field_validator("check")
    @classmethod
    def _check_form(cls, texts: tuple[str, ...]) -> tuple[str, ...]:
        for text in texts:
            if not _COMPARISON.fullmatch(text.strip().lower()):
                raise ValueError(f"expected a comparison such as `a.gap < b.gap - 1`, not {text!r}")
        return tuple(text.strip().lower() for text in texts)

    def judge(self, finished: Mapping[str, Estimates]) -> Verdict:
        """`finished` holds the arms that have all their seeds: a part could be a lucky one."""
        for arm, figure in self.terms():
            if arm not in finished:
                return Verdict(self.claim, "not run", [f"{arm} is not finished"])
            if figure not in finished[arm]:
                reason = f"{arm}: {unknown('figure', figure, finished[arm])}"
                return Verdict(self.claim, "not measured", [reason])
        holds, clear, measured = zip(*(_compare(c, finished) for c in self.check), strict=True)
        if not all(holds):
            verdict = "not shown at this size"
        elif None in clear:
            verdict = "holds for these seeds; for others it cannot be told"
        else:
            verdict = "shown" if all(clear) else "shown, but within the noise of the seeds"
        return Verdict(self.claim, verdict, list(measured))

    def terms(self) -> list[list[str]]:
        """The arm and the figure of each side of its comparisons."""
        return [term.split(".") for text in self.check for term in re.findall(_FIGURE, text)]


def require_arms(findings: Iterable[Finding], arms: Collection[str]) -> None:
    for arm, _ in (term for finding in findings for term in finding.terms()):
        if arm not in arms:
            raise InputError(f"findings: {unknown('arm', arm, arms)}")


def _compare(text: str, finished: Mapping[str, Estimates]) -> tuple[bool, bool | None, str]:
    """Whether the means compare so, whether any interval does too, and the text with numbers."""
    parts = _COMPARISON.fullmatch(text)
    assert parts

    def figure(term: str) -> Estimate:
        arm, name = term.split(".")
        return finished[arm][name]

    left, right = parts["left"], parts["right"]
    difference = figure(left)
    if right:
        same_arm = left.split(".")[0] == right.split(".")[0]
        other = figure(right).times(float(parts["factor"] or 1))
        difference = difference.minus(other, independent=not same_arm)
    bound = float("".join((parts["number"] or parts["offset"] or "0").split()))
    holds, mean, margin = _OPERATORS[parts["operator"]], difference.mean, difference.margin
    clear = None if margin is None else holds(mean - margin, bound) and holds(mean + margin, bound)
    filled = re.sub(_FIGURE, lambda term: f"{term[0]} ({figure(term[0]).mean:,.2f})", text)
    return holds(mean, bound), clear, filled
