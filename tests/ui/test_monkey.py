"""For a longer hunt, set MONKEY_SEEDS=10-30, MONKEY_ACTIONS=1000 and MONKEY_PATIENCE=5000."""

import os

import pytest

from probe_studio.editing import sizes
from tests.support.monkey import Monkey

FIRST, LAST = map(int, os.environ.get("MONKEY_SEEDS", "1-1").split("-"))
ACTIONS = int(os.environ.get("MONKEY_ACTIONS", "200"))


@pytest.mark.parametrize("as_if_large", [False, True])
@pytest.mark.parametrize("seed", range(FIRST, LAST + 1))
def test_random_use_raises_nothing_and_what_is_saved_opens_equal(
    new_user, qtbot, tmp_path, monkeypatch, seed, as_if_large
):
    monkey = Monkey(new_user(), seed, tmp_path)
    if as_if_large:  # Each drag then shows a ghost.
        monkeypatch.setattr(sizes, "_MANY_COLLIDERS", -1)
    monkey.bench.files.open_lesson(len(monkey.bench.files.lessons) - 1 - seed % 7)
    with qtbot.captureExceptions() as raised:
        for _ in monkey.work(ACTIONS):
            print(monkey.done[-1])  # A failure shows the way to it.
            if raised:
                raise raised[0][1]
    assert not raised
