"""What the window calls the things that files and flags name with a key."""

ACTIVITY_TITLES = {"idle": "Standing", "walk": "Walking", "jump": "Jumping", "fall": "Falling"}
VERDICT_TITLES = {True: "Grounded", False: "In the air"}
