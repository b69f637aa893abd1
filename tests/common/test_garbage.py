"""The collector is kept from large results, and otherwise left as it was."""

import gc
import weakref

import pytest

from probe_studio.common.garbage import collector_paused, let_go_gradually, making_things_to_stay


@pytest.mark.parametrize(("count", "is_walked"), [(100, True), (50_000, False)])
def test_only_a_large_result_is_kept_from_the_collector(count, is_walked):
    with making_things_to_stay():
        made = [[] for _ in range(count)]
    assert gc.isenabled()
    assert any(each is made for each in gc.get_objects()) == is_walked


def test_the_collector_runs_again_after_an_error():
    with pytest.raises(ZeroDivisionError), making_things_to_stay():
        _ = 1 / 0
    assert gc.isenabled()


def test_pauses_that_overlap_last_until_the_last_has_ended():
    first, second = collector_paused(), collector_paused()
    first.__enter__()
    with second:
        first.__exit__(None, None, None)
        assert not gc.isenabled()
    assert gc.isenabled()


def test_a_collector_that_a_program_has_switched_off_stays_off():
    gc.disable()
    try:
        with collector_paused():
            pass
        assert not gc.isenabled()
    finally:
        gc.enable()


def test_what_is_let_go_gradually_is_all_freed_in_the_end(qtbot):
    things = [set() for _ in range(2500)]
    watched = [weakref.ref(each) for each in things]
    let_go_gradually(things)
    qtbot.waitUntil(lambda: all(each() is None for each in watched))
