"""Colliders that a player is not meant to stay on, or is meant to climb. Most tell that by their names."""

import re

import numpy as np

from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Collider

_HARMFUL = re.compile(
    r"spike|thorn|lava|hazard|(?<!s)trap(?!door|ez)|(?<!s)kill|death|dead(ly|.?zone)|enem|(?<!see)saw|damage"
    r"|danger|respawn|hurt|fire(?!place)|acid",
    re.IGNORECASE,
)
_BOUNDS = re.compile("obstacle|roof|ceil|wall|bound|border|limit|barrier|camera", re.IGNORECASE)
_EXITS = re.compile("finish|goal|portal|teleport", re.IGNORECASE)
_CLIMBED = re.compile(r"ladder|(?<!un)(?<!non)climb|(?<![a-z])(rope|vine)", re.IGNORECASE)


def sounds_harmful(path: str, *labels: str) -> bool:
    """Only the last part of the path counts, since a whole level may be under "Lava World"."""
    return bool(_HARMFUL.search(" ".join((path.rpartition("/")[2], *labels))))


def is_unsafe(collider: Collider) -> bool:
    return collider.reacts or sounds_harmful(collider.name, collider.layer, collider.tag)


def may_be_climbed(collider: Collider) -> bool:
    """Stairs are plain steps, unless they have a tag or a layer by which a script can tell them."""
    labels = f"{collider.layer} {collider.tag}"
    return "stair" in labels.lower() or bool(_CLIMBED.search(f"{collider.name.rpartition('/')[2]} {labels}"))


def may_be_no_floor(collider: Collider, body: Capsule) -> bool:
    """A ground check's mask often leaves such a collider out on purpose, as it does a small, loose item."""
    is_item = collider.may_move and np.ptp(collider.points, axis=0).max() < min(body.width, body.height)
    if collider.reacts or is_item:
        return True
    labels = f"{collider.name} {collider.layer} {collider.tag}"
    own = f"{collider.name.rpartition('/')[2]} {collider.layer}"
    return bool(_HARMFUL.search(labels) or _BOUNDS.search(own) or _EXITS.search(f"{own} {collider.tag}"))
