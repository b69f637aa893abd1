"""A trace, one stage at a time. Each stage's idea picks its figure and its colour."""

from collections.abc import Callable, Iterator

from probe_studio.audit.inspection import Inspection
from probe_studio.editing.tools.drags import Fan
from probe_studio.scene.vector import DOWN
from probe_studio.tracing.stages import Stage, probe_stages
from probe_studio.tracing.steps import Note, StepGroup
from probe_studio.ui.painting.figures.angle_filter import paint_angle_filter
from probe_studio.ui.painting.figures.cast import paint_cast_stage
from probe_studio.ui.painting.figures.figure import Figure, end_of
from probe_studio.ui.painting.figures.near_far import paint_near_and_far
from probe_studio.ui.painting.figures.simulated import paint_simulated
from probe_studio.ui.painting.figures.steady import paint_steady_zone
from probe_studio.ui.painting.figures.wall_ray import paint_wall_rays
from probe_studio.ui.painting.labels import Label
from probe_studio.ui.painting.picture import Picture
from probe_studio.ui.painting.sketch import Sketch

DIMMED = 0.25  # The opacity of the stages that came before, while the picture is built up.
_BARE = 0.2  # The opacity of the casts that do not decide.

# For each idea, from the back of the picture to its front: its figure, and its layers.
_FIGURES: dict[str, tuple[Callable[[Sketch, Figure], Fan | None], tuple[str, ...]]] = {
    "filter": (paint_angle_filter, ("filter",)),
    "steady": (paint_steady_zone, ("steady",)),
    "simulated": (paint_simulated, ("simulated",)),
    "near-far": (paint_near_and_far, ("near", "far")),
    "cast": (paint_cast_stage, ("cast",)),
    "wall": (paint_wall_rays, ("wall",)),
}
_COLOURS = {
    "near-far": ("near", "far"),
    "wall": ("under",),
    "carry": ("accent",),
    "move": ("text",),
    "stage": ("text",),
    "clamp": ("ghost",),
}
# While a run goes by, only these are drawn, since more would be a blur.
_IN_PLAY = ("cast", "near-far", "wall")


def colours_of(idea: str) -> tuple[str, ...]:
    return _COLOURS.get(idea, (idea if idea in _FIGURES else "dim",))


def paint_trace(sketch: Sketch, picture: Picture, *, true_scale: bool = False) -> Fan | None:
    """Returns the angle filter's fan, if one was drawn."""
    if picture.inspection is None:
        return None
    # A faint figure has no labels, and so makes sense only to one who has just seen it drawn.
    building = picture.progress is not None or picture.step is not None
    figures = list(_figures(picture, picture.inspection))
    if not building:
        if not true_scale and picture.lit_stage is None:
            _paint_bare_casts(sketch, [figure for figure, bright, _ in figures if not bright])
        figures = [each for each in figures if each[1]]
    fan, earlier, labels = None, sketch.labels, list[Label]()
    order = [*_FIGURES]
    figures.sort(
        key=lambda each: (
            each[0].lit,
            order.index(each[0].stage.idea) if each[0].stage.idea in order else len(order),
        )
    )
    for figure, bright, labelled in figures:
        sketch.opacity, sketch.labelling, sketch.labels = 1.0 if bright else DIMMED, labelled, []
        paint = _FIGURES[figure.stage.idea][0] if figure.stage.idea in _FIGURES else _paint_moves
        fan = paint(sketch, figure._replace(true_scale=true_scale, faint=not bright)) or fan
        chosen = figure.stage.steps[-1] if figure.stage.indices[-1] == picture.step else None
        if isinstance(chosen, Note | StepGroup) and chosen.at:
            sketch.marker(chosen.at, "ring", "text", 9)
            sketch.label(chosen.at, chosen.title, "text", DOWN)
        labels = sketch.labels + labels  # The labels of what is in front choose their places first.
    sketch.opacity, sketch.labelling, sketch.labels = 1.0, True, earlier + labels
    return fan


def _paint_moves(sketch: Sketch, figure: Figure) -> None:
    from probe_studio.ui.painting.figures.moves import paint_moves  # A start needs no controller's facts.

    paint_moves(sketch, figure)


def _paint_bare_casts(sketch: Sketch, figures: list[Figure]) -> None:
    """An idea that does not decide keeps only the lines along which it really cast."""
    sketch.labelling = False
    for figure in figures:
        colours = colours_of(figure.stage.idea)
        for cast in figure.casts:
            if cast.role not in colours or figure.picture.shows(cast.role):
                sketch.pen(cast.role if cast.role in colours else colours[0], 1, opacity=_BARE)
                sketch.line(cast.origin, end_of(sketch, cast))


def is_joined_up(picture: Picture) -> bool:
    """Does a lesson show all the ideas in one figure, each with its number?"""
    return picture.lit_stage is None and _chosen(picture) > 3


def _chosen(picture: Picture) -> int:
    return sum(
        not (picture.lesson_layers or frozenset()).isdisjoint(layers) for _, layers in _FIGURES.values()
    )


def _figures(picture: Picture, inspection: Inspection) -> Iterator[tuple[Figure, bool, bool]]:
    """Each figure to draw, with whether it is bright, and whether it has labels."""
    lit, stages = picture.lit_stage, inspection.stages
    if lit and picture.progress is not None:
        stages = stages[: stages.index(lit) + 1]
    stages = [cut for stage in stages if (cut := _up_to(stage, picture.step)).steps]
    runs = [stage for stage in stages if stage.idea == "probe"]
    deciding = picture.deciding
    # A lesson that has chosen a figure or two shows just those, in full, whichever decide.
    # One that has chosen more joins the ideas up, so none of them is faint.
    taught = picture.lesson_layers or frozenset()
    chosen = _chosen(picture)
    is_chosen = lit is None and 0 < chosen <= 2
    for stage in stages:
        is_lit = lit is not None and stage.key == lit.key
        progress = picture.progress if is_lit and picture.progress is not None else 1.0
        if stage.idea != "probe":
            layers = _FIGURES[stage.idea][1] if stage.idea in _FIGURES else ()
            wanted = not layers or any(map(picture.shows if is_lit else picture.wants, layers))
            if wanted and (is_lit or is_chosen or not stage.is_idle):
                full = is_lit or stage.key in deciding or (is_chosen and bool(deciding))
                bright = full or (lit is None and (not deciding or bool(taught)))
                figure = Figure(
                    picture,
                    inspection.run,
                    stage,
                    full,
                    progress,
                    shared=(chosen if is_chosen else len(deciding)) > 1,
                    numbered=is_joined_up(picture),
                )
                yield figure, bright, bright
        elif is_lit or (stage is runs[-1] and not (lit and lit.idea == "probe")):
            yield from _run_figures(picture, inspection, stage, is_lit or lit is None, is_lit, progress)


def _run_figures(
    picture: Picture, inspection: Inspection, stage: Stage, bright: bool, lit: bool, progress: float
) -> Iterator[tuple[Figure, bool, bool]]:
    """A controller may run its probe several times in a frame, and only one run is drawn."""
    group = stage.steps[0]
    assert isinstance(group, StepGroup)
    run = inspection.run._replace(
        steps=group.steps, capsule=inspection.run.capsule.at(group.at or inspection.run.capsule.position)
    )
    for inner in probe_stages(stage.steps[1:], stage.indices[0] + 1):
        layers, chosen = _FIGURES[inner.idea][1], picture.step in inner.indices
        needed = inner.idea in _IN_PLAY or lit or picture.lesson_layers is not None
        if chosen or (needed and any(map(picture.wants, layers))):
            labelled = chosen or (
                bright and picture.step is None and (lit or picture.lesson_layers is not None)
            )
            yield (
                Figure(picture, run, inner, chosen, progress),
                bright and (chosen or picture.step is None),
                labelled,
            )


def _up_to(stage: Stage, step: int | None) -> Stage:
    count = len(stage.indices) if step is None else sum(index <= step for index in stage.indices)
    return stage._replace(steps=stage.steps[:count], indices=stage.indices[:count])
