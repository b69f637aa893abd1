"""The four lengths from which every other tolerance derives, in metres."""

# To a cast, shapes that are this close are touching, and do not overlap.
CONTACT_SLOP = 1e-9

# The same to exact geometry, whose positions come from several steps of arithmetic.
TOUCHING = 1e-7

# An overlap this shallow comes from a position that was typed or logged, and is no sunk body.
ROUNDING = 1e-4

# A player could notice an error of this size, so a larger one is a fault.
NOTICEABLE = 2e-3
