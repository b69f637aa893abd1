"""How large a scene may be."""

MAX_SEGMENTS = 2_000_000
MAX_COORDINATE = 1e7  # Metres. A float64 still resolves 2 nm there.
MIN_RADIUS = 1e-3
MAX_RADIUS = 1e4
MAX_SPHERES = 64
