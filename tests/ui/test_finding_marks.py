from types import SimpleNamespace

import numpy as np
import pytest
import shapely

from probe_studio import Vec2
from probe_studio.ui.painting.finding_marks import FindingMarks, without_repeats


@pytest.fixture(scope="module")
def drawn():
    """Short lines along a wave, either way round, with a long one and a lone one."""
    xs = np.linspace(0, 1000, 100_000)
    points = np.column_stack([xs, 3 * np.sin(xs / 7)])
    wave = np.hstack([points[:-1], points[1:]])
    wave[::2] = wave[::2, [2, 3, 0, 1]]
    lines = np.vstack([wave, [(900, 8, -5, 8), (500, -20, 500, -20)]])
    accepted = SimpleNamespace(contact=Vec2(1, 1), marks=np.array([(1.0, 1, 2, 1)]), accepted=True)
    unsure = SimpleNamespace(
        contact=Vec2(3, 1), marks=np.array([(3.0, 1, 4, 1)]), accepted=False, certain=False
    )
    return lines, FindingMarks(
        [SimpleNamespace(contact=Vec2(0, 0), marks=lines, accepted=False, certain=True), accepted, unsure]
    )


def ends(lines):
    return shapely.points(lines.reshape(-1, 2))


def test_every_line_that_meets_the_view_is_given(drawn):
    lines, marks = drawn
    found = marks.lines_in((Vec2(499, -30), Vec2(501, 30)), grey=False)
    wanted = lines[(lines[:, ::2].max(axis=1) >= 499) & (lines[:, ::2].min(axis=1) <= 501)]
    assert sorted(found.tolist()) == sorted(wanted.tolist())
    assert marks.lines_in((Vec2(0, 0), Vec2(9, 9)), grey=True).tolist() == [[1, 1, 2, 1], [3, 1, 4, 1]]


@pytest.mark.parametrize("speck", [0.2, 1, 50])
def test_from_afar_far_fewer_are_drawn_and_no_place_is_left_unmarked(drawn, speck):
    lines, marks = drawn
    found = without_repeats(marks.lines_in((Vec2(-10, -30), Vec2(1010, 30)), grey=False), speck)
    assert len(found) < len(lines) / 4
    gaps = shapely.STRtree(ends(found)).query_nearest(ends(lines[::10]), return_distance=True)[1]
    assert gaps.max() < 2 * speck
