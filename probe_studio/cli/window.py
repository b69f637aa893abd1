"""`probe-studio [SCENE]`."""

from argparse import Namespace

from probe_studio.common.errors import UserError


def run(options: Namespace) -> int:
    try:
        from probe_studio.ui.launch import open_window
    except ImportError as error:
        raise UserError(
            f"Qt cannot be loaded: {error}. The README lists the libraries that it needs"
        ) from None
    if not (options.probe or options.controller):
        return open_window(options.scene, None)

    # The window shows sooner without these.
    from probe_studio.plugins.choice import controller_file, parse_choice, with_controller
    from probe_studio.scene.model import Scene

    # A bad flag is refused before the window opens, unless its meaning depends on the scene or a file.
    if (
        options.controller
        and "px" not in options.controller.lower()
        and not controller_file(options.controller)
    ):
        with_controller(Scene(), options.controller)
    return open_window(
        options.scene, parse_choice(options.probe) if options.probe else None, options.controller
    )
