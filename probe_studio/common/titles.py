"""What the window calls the things that files and flags name with a key."""

EVENT_TITLES = {
    "lost-ground": "Loses the ground",
    "flicker": "Flickers",
    "snap": "Jolts up or down",
    "overlap": "Overlaps a collider",
    "stuck": "Gets stuck",
    "fell-out": "Falls out",
    "climbs": "Climbs too steeply",
    "false-air": "Misses the ground",
    "false-ground": "Stands on nothing",
    "blocked": "Is blocked",
    "slides": "Slides",
}
FAULT_TITLES = {
    "false-air": EVENT_TITLES["false-air"],
    "false-ground": EVENT_TITLES["false-ground"],
    "sinks": "Sinks",
    "hovers": "Hovers",
    "wrong-normal": "Wrong normal",
}
ACTIVITY_TITLES = {"idle": "Standing", "walk": "Walking", "jump": "Jumping", "fall": "Falling"}
VERDICT_TITLES = {True: "Grounded", False: "In the air"}
