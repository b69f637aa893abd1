from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from probe_studio.ui.panels.timeline import TimelinePanel

CAUSE = "At 300 px/s this 30° slope drops 2.9 px a frame, and floor_snap_length is 1 px."
UNBROKEN = CAUSE.replace(" px", "\N{NO-BREAK SPACE}px")


def shows_the_cause(user):
    verdict, stage = user.panes.verdict, user.studio.picture().lit_stage
    band, texts = verdict.laid_out()
    return (band.top(), texts[1].text.startswith(UNBROKEN), stage and stage.steps[0].title) == (
        0,
        True,
        "Snap",
    )


def test_a_lesson_the_next_event_and_a_click_on_its_band_show_the_deciding_stage(user):
    playback = user.bench.playback
    user.open_lesson("engines/downhill")
    user.panes.show_drawer("Timeline")
    timeline = user.window.findChild(TimelinePanel)
    assert shows_the_cause(user)
    assert CAUSE in timeline.summary.text()
    playback.seek(0)
    assert (user.studio.view.stage, user.panes.verdict.leads_with_fault) == (None, False)
    user.keys("E")
    assert shows_the_cause(user)
    event = playback.timeline_run.events[1]
    x = round(timeline.chart.x_axis.pixel(event.last - 2))
    QTest.mouseClick(timeline.chart, Qt.LeftButton, pos=QPoint(x, 8))
    assert (playback.cursor, shows_the_cause(user)) == (event.first, True)


def test_playing_on_from_an_event_lets_go_of_its_stage(user):
    user.open_lesson("engines/downhill")
    assert shows_the_cause(user)
    user.bench.playback.play()
    assert user.studio.view.stage is None
    user.bench.playback.pause()


def test_a_cause_that_is_too_long_for_the_timeline_ends_in_an_ellipsis(user):
    user.window.resize(900, 720)
    user.open_lesson("engines/downhill")
    user.panes.show_drawer("Timeline")
    summary = user.panes.timeline.content.summary
    assert summary.shown.endswith("…")
    assert summary.text().startswith(summary.shown[:-1])
