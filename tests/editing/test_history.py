"""Random gestures, commands, undos, saves and loads, against a history kept as whole copies."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from probe_studio import Scene, Vec2, load_scene
from probe_studio.editing import structure
from probe_studio.editing.document import Document
from probe_studio.editing.editor import Editor
from probe_studio.editing.snapping import Pointer
from probe_studio.physics.geometry import Geometry
from probe_studio.scene.reading import parse_scene
from tests.support.building import line, scene_text, solid

halves = st.integers(-4, 4).map(lambda count: count / 2)
pointers = st.builds(Pointer, st.builds(Vec2, halves, halves), st.just(0.02), *[st.booleans()] * 3)
COMMANDS = {
    "delete": lambda editor: editor.edit_selection("Delete", structure.deleted),
    "split": lambda editor: editor.edit_selection("Split", structure.split),
    "join": lambda editor: editor.edit_selection("Join", structure.joined),
    "rotate": lambda editor: editor.rotate(33),
    "mirror": lambda editor: editor.mirror(0),
    "nudge": lambda editor: editor.nudge(Vec2(0.1, 0)),
    "add vertex": Editor.add_vertex,
    "select all": Editor.select_all,
    "next vertex": lambda editor: editor.select_next_vertex(1),
    "paste": lambda editor: copy_and_paste(editor),
    "escape": Editor.escape,
    "lose focus": lambda editor: editor.tool.lose_focus(),
}


def copy_and_paste(editor):
    editor.paste(scene_text(Scene(copied)) if (copied := editor.copy()) else "(0, 1), (1, 2)")


def redoable_after(before, after, future):
    """Only a move of the capsule keeps what was undone, and redoing that leaves the capsule where it is."""
    old, new = (parse_scene(text, []).capsule.position for text in (before, after))

    def moved(text):
        scene = parse_scene(text, [])
        return (
            scene_text(replace(scene, capsule=scene.capsule.at(new)))
            if scene.capsule.position == old
            else text
        )

    return [moved(text) for text in future] if moved(before) == after else []


class Editing(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name) / "scene.json"
        start = Scene(
            [line("floor", (-2, 0), (0, 0), (2, 1)), solid("box", (-2, -2), (1, -2), (1, -1), (-2, -1))]
        )
        self.document = Document(start)
        self.editor = Editor(self.document, lambda _: None)
        self.past, self.future = [scene_text(start)], []
        self.saved = self.past[0]

    def teardown(self):
        self.folder.cleanup()

    def do(self, action):
        with self.editor.workspace.reporting_errors():
            action()
        if (now := scene_text(self.document.committed)) != self.past[-1]:
            self.past, self.future = [*self.past, now], redoable_after(self.past[-1], now, self.future)

    @rule(event=st.sampled_from(["press", "move", "release", "double_click"]), pointer=pointers)
    def point(self, event, pointer):
        self.do(lambda: getattr(self.editor.tool, event)(pointer))

    @rule(start=pointers, end=pointers, lets_go=st.booleans())
    def drag(self, start, end, lets_go):
        for event, pointer in [("press", start), ("move", end), ("release", end)][: 2 + lets_go]:
            self.point(event, pointer)

    @rule(key=st.sampled_from(["Enter", "Tab", "Backspace", "1", "-"]))
    def press_key(self, key):
        self.do(lambda: self.editor.tool.key(key))

    @rule(name=st.sampled_from(["select", "select", "terrain", "shape", "wall", "box", "measure"]))
    def choose_tool(self, name):
        self.do(lambda: self.editor.choose_tool(name))

    @rule(name=st.sampled_from(sorted(COMMANDS)))
    def command(self, name):
        if self.editor.tool_name in ("terrain", "shape"):  # Finishing the line is a step of its own.
            self.do(self.editor.finish_gesture)
        self.do(lambda: COMMANDS[name](self.editor))

    @rule()
    def undo(self):
        if not self.editor.tool.busy and len(self.past) > 1:
            self.future.append(self.past.pop())
        self.editor.undo()

    @rule()
    def redo(self):
        if not self.editor.tool.busy and self.future:
            self.past.append(self.future.pop())
        self.editor.redo()

    @rule(reopen=st.booleans())
    def save(self, reopen):
        self.do(self.editor.finish_gesture)
        self.document.save(self.path)
        self.saved = self.past[-1]
        assert load_scene(self.path) == self.document.scene
        if reopen:
            self.document.reset(load_scene(self.path), self.path)
            self.past, self.future = [self.saved], []

    @invariant()
    def agrees_with_the_copies(self):
        document = self.document
        assert scene_text(document.committed) == self.past[-1]
        assert (document.undo_label is not None, document.redo_label is not None) == (
            len(self.past) > 1,
            bool(self.future),
        )
        assert document.modified or self.past[-1] == self.saved
        assert self.editor.tool.busy or document.scene is document.committed

    @invariant()
    def the_selection_and_the_faces_belong_to_the_scene(self):
        colliders, selection = self.document.scene.colliders, self.document.selection
        assert all(index < len(colliders) for index in selection.colliders)
        assert all(vertex < len(colliders[index].points) for index, vertex in selection.vertices)
        assert np.array_equal(self.document.world.geometry.faces.rows, Geometry(colliders).faces.rows)


TestEditing = Editing.TestCase
TestEditing.settings = settings(max_examples=60, stateful_step_count=40)
