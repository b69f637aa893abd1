"""Like findings gathered into groups, in the order in which the window and the reports list them."""

from collections.abc import Sequence
from typing import NamedTuple

from probe_studio.audit.findings import ANGLE_KINDS, DEPTH_KINDS, Finding
from probe_studio.common.words import counted

_ALIKE = 2.0  # A depth or an angle that is this many times smaller than a group's worst starts another.


class FindingGroup(NamedTuple):
    change: str  # Against another audit, "broke", "remains" or "fixed".
    members: list[Finding]  # The worst comes first.

    @property
    def worst(self) -> Finding:
        return self.members[0]

    @property
    def marks(self) -> str:
        return ", ".join(filter(None, (self.change, self.worst.status)))

    @property
    def title(self) -> str:
        return f"{counted(len(self.members), self.worst.place)}, the same fault"


def grouped(rows: Sequence[tuple[str, Finding]]) -> list[FindingGroup]:
    """`rows` are changes with their findings, worst first. The groups that need action come first."""
    groups, latest = [], dict[object, FindingGroup]()
    for change, each in rows:
        # A ray that is too short has another cure than one that passes beside the ground.
        cast_fault = each.cause.code if each.cause and each.cause.blames_a_cast else ""
        likeness = change, each.kind, each.place, each.status, cast_fault
        group, is_sized = latest.get(likeness), each.kind in (*ANGLE_KINDS, *DEPTH_KINDS)
        if group is None or (is_sized and each.amount * _ALIKE < group.worst.amount):
            group = latest[likeness] = FindingGroup(change, [])
            groups.append(group)
        group.members.append(each)
    return sorted(
        groups,
        key=lambda each: (
            each.change == "fixed",
            not each.worst.certain,
            each.worst.accepted,
            each.worst.unreachable,
        ),
    )
