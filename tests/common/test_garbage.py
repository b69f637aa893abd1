"""The collector is kept from large results, and otherwise left as it was."""

import gc

import pytest

from probe_studio.common.garbage import making_things_to_stay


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
