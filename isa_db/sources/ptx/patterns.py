"""Patterns of suffixes, such as `rn|rz? ftz? f32`: a group for each place, with `?` where it may stay empty."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

Group = tuple[str, ...]
"""The choices for one place. Each is one suffix or several, without the first dot. "" is none."""

Pattern = tuple[Group, ...]

is_type = re.compile(r"(?:[bsuf]|bf|tf)\d+(?:x\d+(?:_p\d+)?)?|(?:u?e\dm\d|s2f6)(?:x\d)?|pred").fullmatch


def read_pattern(text: str) -> Pattern:
    """A bare `?` is a place that stays empty."""
    return tuple((*[""] * group.endswith("?"), *re.findall(r"[^|?]+", group)) for group in text.split())


def pattern_text(pattern: Pattern) -> str:
    return " ".join("|".join(filter(None, group)) + "?" * ("" in group) for group in pattern)


def spelling_of(opcode: str, choices: Iterable[str]) -> str:
    return ".".join([opcode, *filter(None, choices)])


def merged(patterns: Iterable[Pattern]) -> list[Pattern]:
    """Joins those that differ at one place only, until none do. All have the same number of places."""
    current, former_count = list(patterns), 0
    while len(current) != former_count:
        former_count = len(current)
        for place in range(len(current[0])):
            groups: dict[Pattern, dict[str, None]] = defaultdict(dict)
            for pattern in current:
                groups[pattern[:place] + pattern[place + 1 :]] |= dict.fromkeys(pattern[place])
            current = [(*rest[:place], tuple(sorted(group)), *rest[place:]) for rest, group in groups.items()]
    return current


def instruction_of(words: Sequence[str], instructions: Iterable[str]) -> str | None:
    """Of the instructions whose every word a spelling has, the most specific. `wait::ld` counts as `wait`."""
    stems = {word.lower().partition("::")[0] for word in words}
    named = (name for name in instructions if name.partition(".")[0] == words[0].lower())
    fitting = [name for name in named if stems.issuperset(name.lower().split("."))]
    return max(fitting, key=lambda name: name.count("."), default=None)
