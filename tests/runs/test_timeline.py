"""What the timeline may still say of a run once the scene has changed."""

from dataclasses import replace

from probe_studio import Vec2
from probe_studio.runs.timeline import TimelineRun
from probe_studio.ui.jobs.shown_runs import shown_run
from tests.support.godot_levels import HILL, LIP, PX, godot
from tests.support.playing import continued, hold, recorded, setup_of, states


def played_with(first, second):
    """It walks right for 15 frames with each, from the top of the hill."""
    timeline_run = TimelineRun()
    timeline_run.set_run(continued(recorded(first, Vec2(1, 0), hold(1, 15)), 15, hold(1, 15), second))
    return timeline_run


def test_an_edit_in_mid_run_makes_the_run_stale_and_leaves_it_no_cause():
    before, after = setup_of(godot(HILL, floor_snap_length=2 * PX)), setup_of(godot(HILL))
    whole, edited = played_with(after, after), played_with(before, after)
    assert (whole.is_stale(after), edited.is_stale(after), edited.is_stale(before)) == (False, True, True)
    assert whole.cause_at(whole.events[0].first, after)
    assert edited.cause_at(edited.events[0].first, after) is None
    earlier, later = (shown_run(edited, index, lambda: after, growing=False).frame for index in (14, 15))
    assert (earlier.trace(), later.trace().said.grounded) == (None, True)


def test_a_controller_that_took_over_starts_afresh_from_any_earlier_frame():
    first, swept = setup_of(godot(HILL)), replace(godot(HILL), controller="swept", probe="box-cast")
    second, third = setup_of(swept), setup_of(replace(swept, colliders=(HILL, LIP)))
    run = continued(recorded(first, Vec2(1, 0), hold(1, 5)), 5, hold(1, 5), second)
    run = continued(continued(run, 10, hold(1, 5), third), 3, hold(1, 2))
    assert states(run)[3:] == ["walk", "walk"]
