"""A long run is painted from few points, and still shows what its frames do."""

import numpy as np
import pytest
import shapely
from pytest import approx

from probe_studio import Vec2
from probe_studio.runs.frames import blank_frames
from probe_studio.ui.painting import paths
from probe_studio.ui.painting.camera import Camera
from probe_studio.ui.painting.clipping import MARGIN
from probe_studio.ui.painting.lanes import Axis
from probe_studio.ui.painting.timeline import GAP, curve_points


@pytest.mark.parametrize("shown", [(0, 200_000), (49_990, 90_000), (49_000, 59_000), (49_900, 50_100)])
def test_a_spike_of_one_frame_shows_at_its_own_pixel_and_a_hole_stays_one(shown):
    frames, x_axis = blank_frames(200_000), Axis(*shown, 0, 1000)
    spike, hole = 50_001, (50_050 + (shown[1] - shown[0]) // 100, 50_050 + (shown[1] - shown[0]) // 50)
    frames["gap"][spike], frames["gap"][slice(*hole)] = 0.25, np.inf
    places, values = curve_points(GAP, frames, x_axis).T
    pixels = x_axis.pixel(places)
    assert pixels[values == 0.25].tolist() == [approx(x_axis.pixel(spike), abs=1)]
    unknown = pixels[~np.isfinite(values)]
    assert (unknown.min(), unknown.max()) == approx((x_axis.pixel(hole[0]), x_axis.pixel(hole[1] - 1)), abs=2)
    assert (pixels.min(), pixels.max()) == approx((0, x_axis.pixel(shown[1] - 1)), abs=1)
    assert len(places) <= 4000


@pytest.mark.parametrize("seed", range(5))
def test_the_path_in_view_is_whole_even_where_a_leap_crosses_it(seed):
    rng, frames = np.random.default_rng(seed), blank_frames(400 * 32 + 7)
    steps = rng.normal(0, 0.05, (len(frames), 2))
    steps[::32] = rng.normal(0, 3, steps[::32].shape)
    steps[1000:3000] = 0
    frames["position"] = points = steps.cumsum(axis=0)
    frames["grounded"] = rng.random(len(frames)) < 0.5
    camera = Camera(Vec2(*points[200 * 32 - 1 : 200 * 32 + 1].mean(axis=0)), 200, 400, 300)
    lines, grounded = paths._latest_in_view(camera, frames)
    low, high = camera.visible(MARGIN)
    each_line = shapely.linestrings(np.stack([points[:-1], points[1:]], axis=1))
    lengths = shapely.length(shapely.intersection(each_line, shapely.box(*low, *high))) * camera.scale
    assert np.hypot(*(lines[:, 2:] - lines[:, :2]).T) == approx(lengths[lengths > 0])
    assert grounded.tolist() == frames["grounded"][1:][lengths > 0].tolist()
