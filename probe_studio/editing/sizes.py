"""When colliders are too many for an edit of them all to keep up with the mouse."""

from collections.abc import Collection, Sequence

from probe_studio.scene.model import Collider, count_segments

_MANY_COLLIDERS, _MANY_SEGMENTS = 1000, 10_000


def are_many(colliders: Sequence[Collider], indices: Collection[int] | None = None) -> bool:
    """With `indices`, only those colliders count."""
    indices = range(len(colliders)) if indices is None else indices
    chosen = (colliders[index] for index in indices)
    return len(indices) > _MANY_COLLIDERS or count_segments(chosen) > _MANY_SEGMENTS
