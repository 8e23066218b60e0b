"""Making the renames and the exact replacements for another GPU."""

import re
from collections.abc import Collection

from isa_db.analysis.finding import Action, Edit
from isa_db.analysis.mending.distances import Distances
from isa_db.analysis.mending.text import Text
from isa_db.lines import split_operands

_match_mnemonic = re.compile(r"(\w+?)(_e32|_e64)?(_dpp|_sdwa)?(?=\s|$)", re.IGNORECASE).match
_TARGET = re.compile(r"\bamd(?:gcn|gpu[\w.]*)-amd-(\w+)-\w*-gfx[\w:+-]+")
_match_target_line = re.compile(r"\.amdgcn_target\b|[\"']?amd(?:gcn|gpu[\w.]*)-amd-", re.IGNORECASE).match


def port_line(text: Text, line: int, edits: Collection[Edit], distances: Distances) -> str | None:
    """Ports one line, or returns the reason why it cannot."""
    code = text[line].code
    by_action = {edit.action: edit.lines for edit in edits}
    if len(by_action) < len(set(edits)):
        return "the calls of its macro need different changes"
    new_lines = by_action.get(Action.REPLACE, by_action.get(Action.REWRITE))
    if new_lines is not None and line in distances.fixed:
        return distances.fixed[line]
    if Action.REPLACE in by_action:
        text.replace(line, by_action[Action.REPLACE])
        return None
    if not (written := _match_mnemonic(code)):
        return "its mnemonic is not written out on this line"
    name, size, extension = written.groups("")
    if templates := by_action.get(Action.REWRITE):
        operands = split_operands(code[written.end() :])
        try:
            text.replace(line, [template.format(*operands) for template in templates])
        except IndexError:
            return "its operands are not written out one by one"
        return None
    (new_name,) = by_action.get(Action.RENAME, [name])
    suffix = "" if Action.DROP_SUFFIX in by_action else size
    text.replace(
        line, [(new_name.upper() if name.isupper() else new_name) + suffix + extension + code[written.end() :]]
    )
    return None


def retarget(text: Text, target: str) -> None:
    """Changes the target in `.amdgcn_target` and in the metadata, where its key has been parsed as a label."""
    for number, line in enumerate(text.lines, 1):
        if _match_target_line(line.code):
            text.replace(number, [_TARGET.sub(lambda found: f"amdgcn-amd-{found[1]}--{target}", line.code)])
