"""`probe-studio audit`."""

import json
from argparse import Namespace
from contextlib import ExitStack, closing
from dataclasses import replace

from tqdm import tqdm

from probe_studio.audit import reports
from probe_studio.audit.accepting import accept, unaccept, with_accepted_marked
from probe_studio.audit.grouping import grouped
from probe_studio.audit.in_a_worker import audit_in
from probe_studio.audit.standing import Audit, audit
from probe_studio.cli.common import check_output_path, chosen_probe, open_scene, warn
from probe_studio.common.errors import UserError
from probe_studio.common.files import one_line, save_file
from probe_studio.common.words import counted
from probe_studio.common.worker import Worker
from probe_studio.physics.world import World
from probe_studio.probes.probe import Probe
from probe_studio.scene.model import Scene
from probe_studio.scene.writing import save_scene


def run(options: Namespace) -> int:
    saved = open_scene(options.scene)
    scene = replace(saved, strict_ledges=saved.strict_ledges or options.strict_ledges)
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

        found, *others = [with_accepted_marked(audited(*each), scene.accepted) for each in chosen]
        against = others[0] if others else None
        if options.accept or options.unaccept:
            found = _with_acceptances_saved(options, saved, found, against)
        if options.csv:
            save_file(options.csv, reports.as_csv(found, against))
        if options.html:
            from probe_studio.ui.painting.finding_pictures import html_report  # Only pictures need Qt.

            save_file(options.html, html_report(found, against))
    if not found.positions:
        warn(f"{options.scene}: the capsule fits nowhere on this level, so nothing was tried")
    print(
        json.dumps(reports.as_json(found, against)) if options.json else _text(found, against, options.expand)
    )
    return 0 if all(each.accepted for each in found.findings) else 1


def _with_acceptances_saved(options: Namespace, saved: Scene, found: Audit, against: Audit | None) -> Audit:
    groups = [each for each in grouped(reports.labelled(found, against)) if each.change != "fixed"]
    accepted = saved.accepted
    for change, numbers in ((unaccept, options.unaccept), (accept, options.accept)):
        for number in numbers:
            if not 1 <= number <= len(groups):
                there_are = counted(len(groups), "group", "no")
                raise UserError(f"there is no group {number}; this audit has {there_are}")
            accepted = change(accepted, found, groups[number - 1].members)
    if accepted != saved.accepted:
        save_scene(replace(saved, accepted=accepted), options.scene)
    return with_accepted_marked(found, accepted)


def _text(found: Audit, against: Audit | None, expand: bool) -> str:
    rows, lines, units = reports.labelled(found, against), [], found.scene.units
    for number, group in enumerate(grouped(rows), 1):
        lead = f"{number}. " + (f"[{group.marks}] " if group.marks else "")
        if group.members[1:]:
            lines.append(f"{lead}{group.title}{':' if expand else ' (--expand lists them). The worst:'}")
            lead = "   "
        for each in group.members if expand else [group.worst]:
            lines += [
                f"{lead}{each.kind} {each.size(units)} on '{each.collider}', worst at "
                f"{units.point(each.worst, 4)}, from {units.point(each.start)} to {units.point(each.end)}",
                f"     expected: {each.expected}",
                f"     said:     {each.said}",
            ]
    return "\n".join(map(one_line, [*lines, reports.summary(found, against, rows)]))
