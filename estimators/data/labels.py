"""The labels of columns: as people type them, and what their names suggest."""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from estimators.checks import listed

Names = Iterable[Hashable] | Hashable | None
"""One label or several. Text may hold several, with commas between."""

# Each pattern is for a whole name, as `plain_name` gives it.
_NUMBERED = r"( ?(id|no|nr|num|number|idx|index|code|name))?"
TRIAL = re.compile(rf"(trial|subject|subj|session|epoch|participant|run){_NUMBERED}")
IDENTIFIER = re.compile(r"(.* )?(id|uid|uuid|guid|pid)|id .*|(patient|customer|user|person)id")
ENTITY = re.compile(
    rf"{TRIAL.pattern}|{IDENTIFIER.pattern}|(firm|company|ticker|symbol|country|state|region|city"
    r"|station|site|plant|store|patient|person|user|animal|rat|mouse|unit|device|machine|group"
    rf"|block|entity|individual|case|record|respondent|customer){_NUMBERED}"
)
SIGNAL = re.compile(rf"(sensor|channel|variable|signal|series|parameter|tag|metric){_NUMBERED}")
REMARK = re.compile(r"(.* )?(remark|comment|note|annotation)s?")
ROW_NUMBER = re.compile(r"index|idx|level \d|unnamed \d+|row ?(names?|no|num|number)?")
TIME = re.compile(
    r"(t|ts|times?|timestamp|stamp|date|datetime|clock|elapsed|epoch|unix|sample|frame|step|tick"
    r"|time(step|point)|period|wave|visit|round|iteration|m?jd|year|yr|month|week|day|hour|minute|m?sec|m?s"
    r"|millis|micros|(milli)?seconds?|zeit|datum|fecha|tiempo|temps|tempo)"
    r"( (time|stamp|step|point|in|utc|gmt|local|no|number|idx|index|[mnuµ]?s|m?sec|seconds|min|h"
    r"|hours|days))*"
)
ABOUT_TIME = re.compile(r"(.* )?(time|timestamp|date|datetime)( .*)?")
COUNTDOWN = re.compile(r"(.* )?(remaining|left|countdown|rul|until|ago|to)( .*)?")
WEEKDAY = re.compile(r"week ?day|day ?(of)? ?(the )?week|dow|wday|day name|wochentag")


def plain_name(label: Hashable) -> str:
    """Its words in lower case. A column that is only numbered has none.

    >>> plain_name("PatientID"), plain_name("Time_(ms)"), plain_name(3)
    ('patient id', 'time ms', '')
    """
    text = label if isinstance(label, str) else ""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()))


def spelt_out(names: Any, labels: Sequence[Hashable]) -> list[Hashable]:
    """The labels that `names` stand for, such as 0 for "0". Other names stay as they are."""
    if names is None:
        return []
    found = []
    for name in [names] if isinstance(names, str) or not np.iterable(names) else names:
        if (label := _label(name, labels)) in labels or not isinstance(name, str):
            found.append(label)
        else:
            found += [_label(part.strip(), labels) for part in name.split(",") if part.strip()]
    return found


def named(names: Names, labels: Sequence[Hashable], kind: str = "column") -> list[Hashable]:
    """As `spelt_out`, where each must be among the labels."""
    found = spelt_out(names, labels)
    if absent := [name for name in found if name not in labels]:
        there = f"the {kind.split()[-1]}s are {listed(labels, 12)}"
        raise ValueError(f"there is no {kind} {listed(absent)}; {there}")
    return list(dict.fromkeys(found))


def among(names: Names, labels: Sequence[Hashable]) -> tuple[Any, Any]:
    """The names that are among the labels, and the others; None for none."""
    found = spelt_out(names, labels)
    inside = [name for name in found if name in labels]
    return inside or None, [name for name in found if name not in labels] or None


def chosen(
    labels: Sequence[Hashable], wanted: Names, unwanted: Names, kind: str = "column"
) -> list[Hashable]:
    dropped = set(named(unwanted, labels, kind))
    kept = labels if wanted is None else named(wanted, labels, kind)
    return [label for label in kept if label not in dropped]


def _label(typed: Hashable, labels: Sequence[Hashable]) -> Hashable:
    if typed in labels:
        return typed
    for spelling in (str, _loose):
        if len(alike := [label for label in labels if spelling(label) == spelling(typed)]) == 1:
            return alike[0]
    return typed


def _loose(label: Hashable) -> str:
    return re.sub(r"[\s()\[\]'\"]", "", unicodedata.normalize("NFC", str(label)).casefold())
