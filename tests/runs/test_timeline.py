"""What the timeline may still say of a run once the scene has changed."""

from probe_studio import Vec2
from probe_studio.runs.recording import Recording
from probe_studio.runs.timeline import TimelineRun
from tests.support.godot_levels import HILL, PX, godot
from tests.support.playing import hold, setup_of


def played_with(*setups):
    """It walks right for 15 frames with each, from the top of the hill."""
    run = TimelineRun(Recording(Vec2(1, 0)))
    for setup in setups:
        for pressed in hold(1, 15):
            run.play(setup, pressed)
    run.update_events()
    return run


def test_an_edit_in_mid_run_makes_the_run_stale_and_leaves_it_no_cause():
    before, after = setup_of(godot(HILL, floor_snap_length=2 * PX)), setup_of(godot(HILL))
    whole, edited = played_with(after, after), played_with(before, after)
    assert (whole.is_stale(after), edited.is_stale(after), edited.is_stale(before)) == (False, True, True)
    assert whole.cause_at(whole.events[0].first, after)
    assert edited.cause_at(edited.events[0].first, after) is None
    assert (edited.trace(14, after), edited.trace(15, after).state.grounded) == (None, True)
