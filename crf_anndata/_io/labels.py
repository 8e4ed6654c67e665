"""Sort what is left of sample names into conditions, replicates and serial numbers."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from unicodedata import normalize

import pandas as pd
from natsort import natsorted

from .cells import as_text
from .headers import Name
from .words import CONTROL, INDIVIDUAL, listed, named

#: The condition of samples whose names give none, when other names do.
NO_CONDITION = "none"

_SEPARATORS = re.compile(r"[_\s,;:()\[\]|]+|(?<![0-9])\.|\.(?![0-9])|(?<=[^\W_])-(?=[^\W_])")
_ROMAN = {"I": "1", "II": "2", "III": "3", "IV": "4"}
_REPEATED_UNITS = INDIVIDUAL | {"batch", "lane", "l", "exp", "experiment", "set", "run", "sample"}


def conditions_and_replicates(names: Sequence[Name]) -> tuple[list[str], list[str]]:
    """Return each sample's condition and replicate, either of which may be empty."""
    roman = any("II" in _SEPARATORS.split(name.after) for name in names)
    tokens = [_tokens(name, roman) for name in names]
    replicates = [[name.replicate] if name.replicate else [] for name in names]
    _drop_shared(tokens)
    for slot, held in _slots(tokens).items():
        side, _, shape = slot
        values = list(held.values())
        word = shape.rstrip("#")
        if word in _REPEATED_UNITS or (shape in ("#", "@") and _is_numbering(values, shape, side)):
            for sample, value in held.items():
                replicates[sample].append(value.upper() if shape == "@" else value)
        elif not _is_serial(values, shape, len(names)):
            if shape == "#" and len(held) < len(names) / 2:
                raise ValueError(
                    f"The number {listed(values, 1)} in a sample's name could be part of its time, "
                    "a replicate or a condition. Write names like 'wt_0.5h_r1', or give a sample "
                    "sheet."
                )
            continue
        for sample in held:
            del tokens[sample][slot]
    conditions = ["_".join(each.values()) for each in tokens]
    if not any(replicates):
        conditions, numbers = _split_numbered(conditions)
        replicates = [[number] for number in numbers]
    return one_spelling(conditions), ["_".join(each) for each in replicates]


def one_spelling(labels: Iterable[str]) -> list[str]:
    """Spell alike the labels that differ only as "WT", "wt" and "wt." do, or "25" and "25.0"."""
    labels = list(labels)
    keys = {
        label: re.sub(
            r"(?<=[0-9])\.0+$|\.$", "", " ".join(normalize("NFKC", label).casefold().split())
        )
        for label in set(labels)
    }
    longest_first = sorted(keys, key=lambda label: (len(label), label), reverse=True)
    spelling = {keys[label]: label for label in longest_first}
    return [spelling[keys[label]] for label in labels]


def spelled_alike(column: pd.Series) -> pd.Series:
    """Return a column as text in which equal labels are equal strings."""
    return pd.Series(one_spelling(as_text(column)), index=column.index, dtype=object)


def categorical(labels: Sequence[str]) -> pd.Categorical:
    """Order the labels without regard to the order of samples: controls first, then by name."""
    levels = natsorted(set(labels) - {""}, key=lambda s: (not named(s, CONTROL), s.casefold(), s))
    return pd.Categorical([label or None for label in labels], categories=levels)


#: Which side of the time a token is on, its place there, and its shape: "s#" for S12, "@" for B.
_Slot = tuple[str, int, str]


def _tokens(name: Name, roman: bool) -> dict[_Slot, str]:
    tokens = {}
    sides = {"before": name.before.removesuffix("-"), "after": re.sub(r"^-(?=\w)", "", name.after)}
    for side, text in sides.items():
        # "mouse 2" is one token, like "mouse2".
        text = re.sub(rf"(?i)(?<![a-z])({'|'.join(_REPEATED_UNITS)})[ _](?=[0-9])", r"\1", text)
        pieces = [piece for piece in _SEPARATORS.split(text) if piece]
        if roman and side == "after":
            pieces = [_ROMAN.get(piece, piece) for piece in pieces]
        for place, piece in enumerate(pieces if side == "after" else pieces[::-1]):
            letter = len(piece) == 1 and piece.isalpha()
            tokens[side, place, "@" if letter else re.sub("[0-9]+", "#", piece.lower())] = piece
    return dict(sorted(tokens.items(), key=lambda item: _reading_order(item[0])))


def _reading_order(slot: _Slot) -> int:
    return slot[1] if slot[0] == "after" else -1 - slot[1]


def _drop_shared(tokens: list[dict[_Slot, str]]) -> None:
    """Drop what every name says, which tells no sample from another."""
    for slot, held in _slots(tokens).items():
        if len(held) == len(tokens) and len({value.lower() for value in held.values()}) == 1:
            for each in tokens:
                del each[slot]
    everywhere = set.intersection(*({t for t in each.values() if len(t) > 2} for each in tokens))
    for each in tokens:
        for slot in [slot for slot, token in each.items() if token in everywhere]:
            del each[slot]


def _slots(tokens: list[dict[_Slot, str]]) -> dict[_Slot, dict[int, str]]:
    slots: dict[_Slot, dict[int, str]] = defaultdict(dict)
    for sample, each in enumerate(tokens):
        for slot, token in each.items():
            slots[slot][sample] = token
    return slots


def _is_numbering(values: list[str], shape: str, side: str) -> bool:
    """Tell 1, 2, 3 or A, B, C. A letter in front, as in ``A_0h``, more likely names a condition."""
    if shape == "@":
        numbers = {ord(value.lower()[0]) - ord("a") + 1 for value in values}
    else:
        numbers = {int(value) for value in values}
    if side == "before":
        return (
            shape == "#" and len(numbers) > 1 and max(numbers) == len(numbers) and 0 not in numbers
        )
    # The first of "t0, t0_2" goes unnumbered, and one replicate may have been lost.
    return max(numbers) <= len(numbers | {1}) + (1 in numbers) and 0 not in numbers


def _is_serial(values: list[str], shape: str, n_samples: int) -> bool:
    """Tell tokens such as S12 or GSM4021, which differ for every sample."""
    return "#" in shape and len(set(values)) == len(values) > max(2, n_samples / 2)


def _split_numbered(conditions: list[str]) -> tuple[list[str], list[str]]:
    """Read WT1, WT2, KO1, KO2 as two conditions. Alone, mut1 and mut2 stay two."""
    matches = [re.fullmatch(r"(.*[^0-9])([1-9])", condition) for condition in conditions]
    found = [match for match in matches if match]
    numbers: dict[str, set[int]] = defaultdict(set)
    for match in found:
        numbers[match[1]].add(int(match[2]))
    counted = all(1 < len(seen) == max(seen) for seen in numbers.values())
    if len(found) == len(conditions) and len(numbers) > 1 and counted:
        return [match[1] for match in found], [match[2] for match in found]
    return conditions, [""] * len(conditions)
