"""What a bad scene raises, and what a doubtful one warns of."""


class SceneError(ValueError):
    """A scene that cannot be read, built or saved. The message names the file, the place and the cause."""


class SceneWarning(UserWarning):
    """Something in a scene file that was read, but is probably not what its author meant."""
