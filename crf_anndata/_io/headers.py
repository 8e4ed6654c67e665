"""Find the time in sample names such as ``wt_t15_r1``."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .times import is_date_or_clock
from .units import UNITS
from .words import ANNOTATION, named

_MAX_NAME_LENGTH = 300
_EXTENSION = re.compile(
    r"(\.(bam|sam|cram|fastq|fq|gz|cel|txt|tsv|csv|tab|sf|h5|results|sorted|out|xlsx?|ods|gct))+$",
    re.I,
)

# A word starts or ends at anything but a letter, or where lower case turns to upper.
_START = r"(?:(?<![^\W\d_])|(?-i:(?<=[a-z])(?=[A-Z])))"
_END = r"(?:(?![^\W\d_])|(?-i:(?<=[a-z])(?=[A-Z])))"
_NUMBER = r"[0-9]+(?:[.,][0-9]+)?"
_SIGNED = rf"(?:(?<![^\s_(])[-\u2212])?(?<![0-9]){_NUMBER}"
_UNIT = "(?:" + "|".join(sorted(UNITS, key=len, reverse=True)) + f"){_END}"
_UNIT_WORD = "(?:day|week|wk|hour|hr|month|year|minute|min)s?"
_FRACTION = r"(?<![0-9])[0-9]+p[0-9]+"
_HOURS_MINUTES = rf"(?<![0-9])[0-9]+h[0-5][0-9](?:min|m)?(?![0-9]){_END}"
# In "t0_S4" and "t0_d", the letter is no unit.
_GAP = r"(?: |[_.-](?![a-z][0-9]|(?-i:[A-GI-Z])(?![a-z])))?"
# In "mouse 1 day 2", the day belongs to the 2.
_BEFORE_UNIT = rf"(?:{_FRACTION}|{_SIGNED})(?![ _-]{_UNIT_WORD}[ _-]?[0-9]){_GAP}\(?"
_WITH_UNIT = rf"{_HOURS_MINUTES}|{_BEFORE_UNIT}{_UNIT}\)?"
_AFTER_WORD = (
    rf"[ _=.]?[-\u2212]?(?:[0-9]+p[0-9]+|{_NUMBER})(?:(?![_.-][dmswy](?![a-z])){_GAP}{_UNIT})?"
)
_TIME_WORD = rf"{_START}(?:time[ _.]?point|time|tp|t){_AFTER_WORD}"
_SCALE_WORD = rf"{_START}(?:{_UNIT_WORD}|zt|ct|pnd|div|dpi|hpi|stage){_AFTER_WORD}"
_DAY = rf"{_START}d-?{_NUMBER}"
_BARE = re.compile(rf"(?<![^\s_-]){_SIGNED}(?![^\s_-])")
_ATTACHED = re.compile(rf"(?<=[A-Za-z]){_NUMBER}(?![^\s_-])")
_SPLIT_NUMBER = re.compile(rf"(?<![^\s_t])([0-9]+)_([0-9]+)(?={_UNIT})", re.I)
_VERSUS = re.compile(r"[ _.-]vs(?![a-z]).*", re.I)
_REPLICATE = re.compile(
    rf"(?:{_START}(?:bio(?:logical)?[ _.-]?|tech[ _.-]?)?|(?=rep))"
    rf"(?:rep(?:licate|eat|l)?[ _.#-]*([0-9]+|[a-z](?![a-z]))|b?r[ _]?([0-9]+)){_END}",
    re.I,
)


class _Style(NamedTuple):
    pattern: re.Pattern[str]
    #: P1, P2, P3 are more often patients than postnatal days.
    doubtful: bool = False


# The style that reads the most names wins, and the earlier of equals.
_STYLES = [
    _Style(re.compile(pattern, re.I))
    for pattern in (
        rf"(?<![0-9.]){_NUMBER}[-\u2013]{_NUMBER} ?{_UNIT}",
        f"{_TIME_WORD}|{_SCALE_WORD}|{_WITH_UNIT}|^0$",
        f"{_TIME_WORD}|{_SCALE_WORD}|{_DAY}|{_WITH_UNIT}|^0$",
        _SCALE_WORD,
        rf"{_BEFORE_UNIT}(?:min|hr|h){_END}",
        _WITH_UNIT,
        _TIME_WORD,
        _DAY,
    )
] + [
    _Style(re.compile(rf"{_START}{prefix}{_NUMBER}", re.I), doubtful=True)
    for prefix in ("h", "w", "m", "[ep]")
]


class Name(NamedTuple):
    """A sample's name, taken apart."""

    #: Empty if the name holds no time.
    time: str
    replicate: str
    before: str
    after: str


def split_names(names: Sequence[str]) -> list[Name]:
    """Take names apart, reading all of them in the same style."""
    plain = [split_replicate(text) for text in _plainer([stem(name) for name in names])]
    texts = [text for text, _ in plain]
    spans = max(_readings(names, texts), key=_count, default=[None] * len(names))
    parts = []
    for name, (text, replicate), span in zip(names, plain, spans, strict=True):
        if is_date_or_clock(name) and span:
            parts.append(Name(name, "", "", ""))
        elif span:
            parts.append(Name(span[0], replicate, text[: span.start()], text[span.end() :]))
        else:
            parts.append(Name("", replicate, text, ""))
    return _undo_renaming(parts)


def stem(name: str) -> str:
    """Strip folders, file extensions, and the X that R puts before a digit."""
    name = name[-_MAX_NAME_LENGTH:]
    if bare := _EXTENSION.search(name):
        name = re.sub(r"[/\\]", "_", name[: bare.start()])
    return re.sub(r"^X(\.?)(?=[0-9])", lambda match: "-" * len(match[1]), name)


def _plainer(texts: list[str]) -> list[str]:
    """Drop the reference of contrasts, as in ``2h vs 0h``, and read ``0_5h`` as a half."""
    references = {match[0] for text in texts if (match := _VERSUS.search(text))}
    if len(references) == 1:
        texts = [_VERSUS.sub("", text) for text in texts]
    # In "dose_0_5h, dose_0_8h" the first number is no part of the time.
    parts = [match[2] for text in texts if (match := _SPLIT_NUMBER.search(text))]
    if set(parts) <= {"5", "25", "75"} and len(parts) < len(texts):
        return [_SPLIT_NUMBER.sub(r"\1.\2", text) for text in texts]
    return texts


def split_replicate(text: str) -> tuple[str, str]:
    """Return the text without a tag such as ``rep2``, and the tag's value."""
    matches = list(_REPLICATE.finditer(text))
    if not matches:
        return text, ""
    match = next((match for match in matches if match[1]), matches[-1])
    before, after = text[: match.start()].rstrip("_. "), text[match.end() :].lstrip("_. ")
    # The dash of "0h-r1" joins, but that of "Dox-_r1" is part of the name.
    if text[: match.start()].endswith("-"):
        before, after = before[:-1], after.removeprefix("-")
    rest = f"{before}_{after}".strip("_")
    return rest, (match[1] or match[2]).upper().lstrip("0") or "0"


_Spans = list[re.Match[str] | None]


def _count(spans: _Spans) -> int:
    return sum(span is not None for span in spans)


def _readings(names: Sequence[str], texts: list[str]) -> Iterator[_Spans]:
    """Yield each way to find two or more different times."""
    whole = re.compile(".+")
    dates = [whole.match(name) if is_date_or_clock(name) else None for name in names]
    if _varies(dates):
        yield dates
        return
    numbers = [re.fullmatch(rf"{_SIGNED}(?:e[-+]?[0-9]+)?", text) for text in texts]
    from_r = all(name.startswith("X") for name, n in zip(names, numbers, strict=True) if n)
    if _varies(numbers) and not (from_r and _only_counts(numbers)):
        yield numbers
    found = False
    for style in _STYLES:
        matches = [list(style.pattern.finditer(text)) for text in texts]
        spans: _Spans = [each[0] if len(each) == 1 else None for each in matches]
        if style is _STYLES[0] and not _are_windows(spans):
            continue
        if _varies(spans) and not (style.doubtful and _only_counts(spans)):
            found = True
            yield spans
    if not found:
        yield from _bare_readings(texts)


def _bare_readings(texts: list[str]) -> Iterator[_Spans]:
    """Find ``wt_0, wt_10`` and ``wt0, wt10``, but not ``sample_1``, ``S0, S1`` or ``lib_1034``."""
    serial = ANNOTATION | {"sample", "column"}
    for pattern in (_BARE, _ATTACHED):
        matches = [[] if named(text, serial) else list(pattern.finditer(text)) for text in texts]
        for place in range(min(max(map(len, matches), default=0), 4)):
            spans: _Spans = [each[place] if place < len(each) else None for each in matches]
            values = _values(spans)
            if len(values) < 2 or _only_counts(spans):
                continue
            from_zero = values[0] == 0 and (values[-1] > len(values) or len(values) > 2)
            replicated = 2 < len(values) < _count(spans)
            spaced = np.median(np.diff(values)) != 1
            if (from_zero or replicated) if pattern is _BARE else (from_zero and spaced):
                yield spans


def _varies(spans: _Spans) -> bool:
    return len({span[0].lower() for span in spans if span}) > 1


def _values(spans: _Spans) -> np.ndarray:
    found = (re.search(_NUMBER, span[0]) for span in spans if span)
    return np.unique([float(number[0][:30].replace(",", ".")) for number in found if number])


def _only_counts(spans: _Spans) -> bool:
    values = _values(spans)
    return bool(
        values[0] >= 1 and (values % 1 == 0).all() and np.median([*np.diff(values)] or [1]) == 1
    )


def _are_windows(spans: _Spans) -> bool:
    """Tell ``0-2h, 2-4h`` from the replicates ``1-2h, 1-4h``."""
    pairs = {tuple(re.findall(_NUMBER, span[0])) for span in spans if span}
    rising = all(float(a.replace(",", ".")) < float(b.replace(",", ".")) for a, b in pairs)
    return rising and len({a for a, _ in pairs}) == len({b for _, b in pairs}) == len(pairs)


def _undo_renaming(parts: list[Name]) -> list[Name]:
    """Read ``t0, t0.1, t10, t10.1`` as replicates: pandas and R rename repeated columns so."""
    found = [re.fullmatch(r"(\D*[0-9]+)\.([1-9])", part.time) for part in parts]
    copies: dict[str, set[int]] = {}
    for part, match in zip(parts, found, strict=True):
        if match and not part.after:
            copies.setdefault(match[1], set()).add(int(match[2]))
    if len(copies) < 2 or any(len(seen) != max(seen) or len(seen) > 8 for seen in copies.values()):
        return parts
    return [
        part._replace(time=match[1], after=match[2]) if match and not part.after else part
        for part, match in zip(parts, found, strict=True)
    ]
