"""Agents under labels, as `hanalab.crossplay` and `hanalab.curves` take them."""

import glob
import json
import logging
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from agents.loading import Agent, AgentSpec, name_of
from agents.outside.program import agent as program
from experiments.analysis import folders
from experiments.analysis.teams import Agents, as_list
from experiments.studies.report import JSON
from experiments.training.run_folder import CONFIG, EVALUATION
from game_core.errors import InputError
from game_core.files import user_path

Groups = Agents | Mapping[str, Agents]
"""Agents, patterns and folders, each perhaps as `LABEL=AGENT`; or a mapping from labels to them."""

Expansion = Callable[[str], list[str]]

_LABELLED = re.compile(r"(?P<label>[^=,:/\\]+)=(?P<agent>.+)", re.DOTALL)

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Group:
    """Some agents under a label. Unless it `is_labelled`, that is the text that named them."""

    label: str
    members: list[Agent]
    is_labelled: bool = True


def read_groups(given: Groups, expand: Expansion = folders.expand) -> list[Group]:
    """A group for each label, for each arm of a sweep without one, and for each other entry."""
    groups: dict[str | int, Group] = {}
    for position, (label, agent) in enumerate(_entries(given)):
        new = Group(label or name_of(agent), [], is_labelled=bool(label))
        groups.setdefault(label or position, new).members.extend(_members(agent, expand))
    for group in groups.values():
        paths = [name_of(x) for x in group.members if isinstance(x, str | os.PathLike)]
        for name, times in Counter(paths).items():
            if times > 1:  # Its self-play would pass for cross-play.
                raise InputError(f"the group {group.label} has {name} twice")
    return list(groups.values())


def _entries(given: Groups) -> Iterator[tuple[str | None, Agent]]:
    # A run and a sweep's report are mappings too, and stand for their folders.
    if isinstance(given, Mapping) and not isinstance(given, os.PathLike):
        for label, agents in given.items():
            if not (str(label).strip() and (listed := as_list(agents))):
                raise InputError(
                    f"a group needs a label and an agent, unlike {label!r}: {agents!r}"
                )
            yield from ((str(label), agent) for agent in listed)
        return
    for agent in as_list(given):
        if isinstance(agent, str) and (match := _LABELLED.fullmatch(agent)) and not _is_path(agent):
            yield match["label"], match["agent"]
        elif (spec := _as_spec(agent)) and (arms := _arms(str(spec.core))):
            yield from ((label, str(replace(spec, core=arm))) for arm, label in arms.items())
        else:
            yield None, agent


def _is_path(text: str) -> bool:
    """Whether the text leads to files, as `ppo.entropy=0/seed-*` does within a sweep's folder."""
    path = text.partition(",")[0]
    return os.path.exists(path) or bool(glob.glob(path))  # noqa: PTH110, PTH207


def _as_spec(agent: Agent) -> AgentSpec | None:
    return AgentSpec.parse(name_of(agent)) if isinstance(agent, str | os.PathLike) else None


def _arms(name: str) -> dict[str, str]:
    """The folders of a sweep's arms with their labels, in the order of its report if it has one."""
    found = {arm.name: name_of(arm) for arm in folders.arms_of(name)}
    labels = {}
    with suppress(OSError, KeyError, TypeError, ValueError):  # The folders' names will do then.
        report = json.loads((user_path(name) / JSON).read_bytes()) if found else {}
        labels = {arm["name"]: arm["label"] for arm in report["arms"]}
    return {found[arm]: labels.get(arm, arm) for arm in (*labels, *found) if arm in found}


def _members(agent: Agent, expand: Expansion) -> list[Agent]:
    if not (spec := _as_spec(agent)) or str(spec.core).lower().startswith(program.PREFIX):
        return [agent]
    if (names := expand(str(spec.core))) == [spec.core]:
        return [agent]
    for run in map(user_path, folders.expand_to_runs(str(spec.core))):
        if (run / CONFIG).exists() and not (run / EVALUATION).exists():
            _log.warning("%s is not finished, and counts as it stands", run)
    return [str(replace(spec, core=name)) for name in names]
