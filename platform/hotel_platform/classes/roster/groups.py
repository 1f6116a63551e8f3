"""Choosing students' teams from a roster's column of groups, which may also hold whole tutorial groups."""

import re
from collections import Counter
from collections.abc import Mapping

from hotel_platform.classes.roster.cells import clean_name, fold_words
from hotel_platform.teams import conf

# Moodle lists all of a participant's groups in one cell, under a heading in the plural.
_PLURALS = {"groups", "gruppen", "groupes", "grupos", "gruppi", "groepen"}
# A program that meets a blank cell may write team 3 as 3.0, and a new label would move its members.
_AS_FLOAT = re.compile(r"^(\d+)[.,]00?$")
_NO_GROUP = {"no group", "no groups", "no team", "none", "unassigned"}


def choose_teams(
    heading: str, cells: Mapping[int, str], *, is_chosen: bool
) -> tuple[dict[int, str], list[str]]:
    """Return the team of each line that has one, and notes for the organiser. `cells` is by line."""
    is_list = "".join(fold_words(heading)) in _PLURALS
    groups = {line: names for line, cell in cells.items() if (names := _split(cell, is_list))}
    sizes = Counter(name.casefold() for names in groups.values() for name in names)
    small = {
        line: [name for name in names if sizes[name.casefold()] <= conf.TEAM_SIZE]
        for line, names in groups.items()
    }
    teams = {line: names[0] for line, names in small.items() if names}
    if not is_chosen and 2 * len(teams) < len(groups):
        return {}, [
            f"No teams are taken from the column {heading[:40]}, because most students are in groups of more "
            f"than {conf.TEAM_SIZE}. To take the smaller groups, choose it as the column of teams."
        ]
    notes = []
    if large := sorted({name for line, names in groups.items() for name in names if name not in small[line]}):
        listed = ", ".join(name[:40] for name in large[:10])
        notes.append(f"A team has {conf.TEAM_SIZE} people at most, so these groups are ignored: {listed}.")
    if several := [str(line) for line, names in small.items() if len(names) > 1]:
        notes.append(f"These lines have several groups, and the first is taken: {', '.join(several[:20])}.")
    return teams, notes


def _split(cell: str, is_list: bool) -> list[str]:
    names = [clean_name(part.strip()) for part in (cell.split(",") if is_list else [cell])]
    names = [_AS_FLOAT.sub(r"\1", name) for name in names]
    return [name for name in names if name and name.casefold() not in _NO_GROUP]
