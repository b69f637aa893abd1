"""The connected components of a graph."""

from collections import defaultdict
from collections.abc import Iterable


def connected(count: int, pairs: Iterable[tuple[int, int]]) -> list[list[int]]:
    """The indices below `count`, in the groups that the pairs join, directly or through others."""
    leader = list(range(count))

    def leader_of(index: int) -> int:
        while leader[index] != index:
            leader[index] = index = leader[leader[index]]
        return index

    for one, other in pairs:
        leader[leader_of(one)] = leader_of(other)
    groups = defaultdict(list)
    for index in range(count):
        groups[leader_of(index)].append(index)
    return list(groups.values())
