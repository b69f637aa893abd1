"""`probe-studio audit`."""

import json
from argparse import Namespace
from contextlib import ExitStack, closing

from tqdm import tqdm

from probe_studio.audit import reports
from probe_studio.audit.in_a_worker import audit_in
from probe_studio.audit.standing import Audit, audit
from probe_studio.cli.common import check_output_path, chosen_probe, open_scene, warn
from probe_studio.common.files import one_line, save_file
from probe_studio.common.worker import Worker
from probe_studio.physics.world import World
from probe_studio.probes.probe import Probe
from probe_studio.scene.model import Scene
from probe_studio.scene.units import METRES


def run(options: Namespace) -> int:
    scene = open_scene(options.scene)
    for path in (options.csv, options.html):
        check_output_path(path, options.scene)
    world, names = World(scene), [options.probe, *([options.against] if options.against else [])]
    with ExitStack() as stack:
        chosen = [stack.enter_context(chosen_probe(name)).applied_to(scene, options.scene) for name in names]

        def audited(scene: Scene, probe: Probe) -> Audit:
            title, layout = f"Auditing {probe.name}", "{l_bar}{bar}| {remaining} left"
            with tqdm(desc=title, total=100, bar_format=layout, disable=None, leave=False) as bar:

                def progress(done: float) -> None:
                    bar.update(int(100 * done) - bar.n)

                if probe.is_users:
                    return audit_in(
                        stack.enter_context(closing(Worker())), scene, probe, options.step, progress
                    )
                return audit(scene, world, probe, options.step, progress)

        found, *others = [audited(*each) for each in chosen]
        against = others[0] if others else None
        if options.csv:
            save_file(options.csv, reports.as_csv(found, against))
        if options.html:
            from probe_studio.ui.painting.finding_pictures import html_report  # Only pictures need Qt.

            save_file(options.html, html_report(found, against))
    if not found.positions:
        warn(f"{options.scene}: the capsule fits nowhere on this level, so nothing was tried")
    print(json.dumps(reports.as_json(found, against)) if options.json else _text(found, against))
    return 1 if found.findings else 0


def _text(found: Audit, against: Audit | None) -> str:
    rows, lines, point = reports.labelled(found, against), [], METRES.point
    for change, each in rows:
        lines += [
            f"{f'[{change}] ' if change else ''}{each.kind} {each.size(METRES)} on '{each.collider}', "
            f"worst at {point(each.worst, 4)}, from {point(each.start)} to {point(each.end)}",
            f"  expected: {each.expected}",
            f"  said:     {each.said}",
        ]
    return "\n".join(map(one_line, [*lines, reports.summary(found, against, rows)]))
