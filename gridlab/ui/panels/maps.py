"""The panes that show the map: in the input space, as a grid, as planes, and on a picture."""

from collections.abc import Callable, Sequence
from functools import partial

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QSlider

from gridlab.lab.edits import Edit, paintable
from gridlab.lab.grid_geometry import grid_geometry
from gridlab.ui.messages import plain_label, tooltip
from gridlab.ui.panels.controls import Button, Choice
from gridlab.ui.panels.pages import scroll_area
from gridlab.ui.panels.pane import Pane, SideBySide
from gridlab.ui.view_state import ViewState
from gridlab.ui.views.grid_view import GridView
from gridlab.ui.views.input_view import InputView, Tool
from gridlab.ui.views.legend import on_one_scale
from gridlab.ui.views.map_view import MapView
from gridlab.ui.views.picture_view import PictureView
from gridlab.ui.views.planes_view import PlanesView
from gridlab.ui.views.tree_view import TreeView
from gridlab.workbench.display.colouring import colourings
from gridlab.workbench.display.frame import Display, Frame
from gridlab.workbench.display.measured import picture_step
from gridlab.workbench.display.projection import axis_options
from gridlab.workbench.display.tree import has_tree

_TOOLS: dict[Tool, str] = {
    "select": "Click a unit to select it; Ctrl adds, Shift draws a box. Drag to pan or turn, "
    "scroll to zoom, and double-click to fit.",
    "drag": "Drag a unit to twist the map. Ctrl+Z undoes it.",
    "paint": "Paint more rows into data with two features. Ctrl+Z undoes it.",
    "erase": "Erase rows from data with two features. Ctrl+Z undoes it.",
}


def show_pair(
    views: Sequence[MapView | PictureView | PlanesView],
    frames: Sequence[Frame | None],
    names: Sequence[str],
) -> None:
    """Show one frame, or two side by side under their names."""
    if all(frames):
        frames = on_one_scale(list(filter(None, frames)))
    for view, frame, name in zip(views, frames, names, strict=True):
        view.setVisible(frame is not None)
        view.heading = name if all(frames) else ""
        if frame:
            view.show_frame(frame)


def _show_runs(views: Sequence[MapView | PictureView], display: Display) -> None:
    frames, names = (display.frame, display.rival), ["", ""]
    if display.rival:
        pair = display.frame, display.rival
        first, second = (frame.experiment.titled() for frame in pair)
        differing = [key for key in first if first[key] != second.get(key)][:2]
        for index, (frame, settings) in enumerate(zip(pair, (first, second), strict=True)):
            told = ", ".join(f"{key}: {settings.get(key, 'auto')}" for key in differing)
            alike = pair[0].title == pair[1].title and told
            title = frame.title
            if pair[0].data.name == pair[1].data.name:
                title = title.removesuffix(f" on {frame.data.name}")
            names[index] = f"{'AB'[index]}: {told if alike else title}"
    show_pair(views, frames, names)


class InputPane(Pane):
    def __init__(
        self, state: ViewState, rival_state: ViewState, edit: Callable[[Edit], None]
    ) -> None:
        super().__init__("Input space")
        self._state = state
        self.view = InputView(state)
        self.views = self.view, InputView(rival_state)
        self.views[1].hide()
        self.view.edited.connect(edit)
        self.tree_view = TreeView(state)
        self.tree_view.hide()
        self.picture = SideBySide(*self.views, self.tree_view)
        self.setWidget(self.picture)
        self.axes = [
            Choice(f"The {name} axis: a principal component, a feature or a label.", 4)
            for name in ("horizontal", "vertical")
        ]
        self.axes.append(Choice("A third axis makes the view 3-D. Drag to turn it.", 4))
        for index, choice in enumerate(self.axes):
            choice.picked.connect(partial(self._pick_axis, index))
        self.tools = {
            tool: Button(tool.title(), help, partial(self._pick_tool, tool), tool, toggles=True)
            for tool, help in _TOOLS.items()
        }
        self.brush = QSlider(Qt.Orientation.Horizontal)
        self.brush.setRange(6, 70)
        self.brush.setValue(round(self.view.brush))
        self.brush.setFixedWidth(60)
        self.brush.setToolTip(tooltip("The size of the brush."))
        self.brush.valueChanged.connect(lambda size: setattr(self.view, "brush", float(size)))
        self.links = Button(
            "Links",
            "Overlay the Hebbian links C: each row links its two nearest units. The more rows, the "
            "heavier the line.",
            lambda on: state.choose(links=on),
            "links",
            toggles=True,
        )
        self.fields = Button(
            "Fields",
            "Draw the receptive fields R, the units' Voronoi cells masked by the data. Needs data "
            "with two features.",
            lambda on: state.choose(fields=on),
            "fields",
            toggles=True,
        )
        self.tree = Button(
            "Tree",
            "Show the rows' minimal spanning tree, to hold the grid against.",
            lambda on: state.choose(tree=on),
            "tree",
            toggles=True,
        )
        self.tree.hide()
        overlays = self.links, self.fields, self.tree
        self.add_controls([*self.axes, self.brush, *self.tools.values(), *overlays])
        self._pick_tool("select")

    def _pick_axis(self, index: int, key: str | None) -> None:
        if self.display:
            axes: list[str | None] = [*self.display.frame.projection.axes, None][:3]
            if key is not None and key in axes and axes[index]:
                axes[axes.index(key)] = axes[index]
            axes[index] = key
            self._state.choose(axes=tuple(filter(None, axes)))

    def _pick_tool(self, tool: Tool, _: bool = True) -> None:
        self.view.set_tool(tool)
        self.brush.setVisible(tool in ("paint", "erase"))
        for name, button in self.tools.items():
            button.setChecked(name == tool)

    def refresh(self, display: Display) -> None:
        frame, choices = display.frame, self._state.choices
        self.tree_view.setVisible(frame.tree is not None)
        if frame.tree is None:
            _show_runs(self.views, display)
        else:
            show_pair(self.views, (None, None), ("", ""))
            self.tree_view.show_frame(frame)
        if self.changed(frame.projection, choices.links, choices.fields, frame.tree is None):
            self.tree.setVisible(has_tree(frame.data))
            self.tree.setChecked(frame.tree is not None)
            projection, options = frame.projection, axis_options(frame.data)
            # A flat distribution has only its own regions for a label, which is no axis.
            choosable = len(frame.data.features if display.generated else options) > 2
            for choice, key, extra in zip(
                self.axes, [*projection.axes, None], ({}, {}, {None: "2-D"}), strict=False
            ):
                used = projection.axes[:2] if extra else ()
                choice.offer(extra | {k: name for k, name in options.items() if k not in used}, key)
                choice.setVisible(choosable and frame.tree is None)
            self.links.setChecked(choices.links)
            self.fields.setChecked(choices.fields)
            self.fields.setEnabled(projection.whole)
            self.tools["drag"].setEnabled(len(projection.axes) == 2 and not projection.labels)
            for tool in ("paint", "erase"):
                true = projection.whole and projection.in_file_units
                self.tools[tool].setEnabled(true and paintable(frame.data))
            if not self.tools[self.view.tool].isEnabled():
                self._pick_tool("select")


class GridPane(Pane):
    def __init__(self, state: ViewState, rival_state: ViewState) -> None:
        super().__init__("Grid")
        self._state = state
        self.view = GridView(state)
        self.views = self.view, GridView(rival_state)
        self.views[1].hide()
        self.picture = SideBySide(*self.views)
        self.setWidget(self.picture)
        self.colour = Choice("What the units' colours show.", 14)
        self.colour.picked.connect(lambda key: state.choose(colour=key))
        self.text = Choice(
            "What each unit shows: its weights as a picture, a line or bars, or the labels of its "
            "rows as a pie or as text.",
            9,
        )
        self.text.picked.connect(self._pick_content)
        self.wired = Button(
            "Connections",
            "Draw the lattice as units and connections, instead of cells.",
            lambda on: state.choose(wired=on),
            "wired",
            toggles=True,
        )
        self.solid = Button(
            "3-D",
            "Show a lattice of three axes as a block that turns under the mouse, instead of "
            "slices.",
            lambda on: state.choose(solid_lattice=on),
            "cube",
            toggles=True,
        )
        self.add_controls([self.colour, self.text, self.wired, self.solid])

    def _pick_content(self, key: str) -> None:
        kind, _, label = key.partition(":")
        if kind == "text":
            self._state.choose(glyph="plain", unit_labels=label)
        elif kind == "pies":
            self._state.choose(glyph=kind, unit_labels=None, colour=f"label:{label}")
        else:
            self._state.choose(glyph=kind, unit_labels=None)

    def _content(self, frame: Frame) -> str:
        if (label := self._state.choices.unit_labels) in frame.data.labels:
            return f"text:{label}"
        if frame.glyphs and frame.glyphs.kind == "pies":
            return f"pies:{frame.colouring.key.removeprefix('label:')}"
        return frame.glyphs.kind if frame.glyphs else "plain"

    def refresh(self, display: Display) -> None:
        _show_runs(self.views, display)
        frame, choices = display.frame, self._state.choices
        data, axes, content = frame.data, frame.map.positions.shape[1], self._content(frame)
        cells = not all(
            grid_geometry(view.frame.map.lattice).wired
            for view in self.views
            if view.frame and not view.isHidden()
        )
        buttons = choices.solid_lattice, choices.wired, axes, cells
        if self.changed(data, frame.colouring.key, content, buttons):
            self.colour.offer(colourings(data), frame.colouring.key)
            contents = {kind: kind.title() for kind in ("plain", *frame.form.kinds)}
            contents |= {f"pies:{name}": f"Pies: {name}" for name in frame.form.classes}
            contents |= {f"text:{name}": f"Text: {name}" for name in data.labels}
            self.text.offer(contents, content)
            self.wired.setChecked(choices.wired)
            self.wired.setVisible(cells)
            self.solid.setChecked(choices.solid_lattice)
            self.solid.setVisible(axes == 3)


class PlanesPane(Pane):
    def __init__(self, state: ViewState, rival_state: ViewState) -> None:
        super().__init__("Component planes")
        area = scroll_area()
        area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.view = PlanesView(state, area)
        self.views = self.view, PlanesView(rival_state, area)
        self.views[1].hide()
        for view in self.views:
            view.named.connect(lambda name: state.choose(colour=f"feature:{name}"))
        self.picture = SideBySide(*self.views)
        area.setWidget(self.picture)
        self.picture.setAutoFillBackground(False)  # or it would show in a figure
        self.setWidget(area)

    def refresh(self, display: Display) -> None:
        frames = display.frame, display.rival
        if self.changed([frame and (frame.map, frame.measured) for frame in frames]):
            self.views[0].other, self.views[1].other = frames[::-1]
            show_pair(self.views, frames, "AB")


class PicturePane(Pane):
    def __init__(self, state: ViewState, rival_state: ViewState, save: Callable[[], None]) -> None:
        super().__init__("Picture")
        self.view = PictureView(state)
        self.views = self.view, PictureView(rival_state)
        self.views[1].hide()
        self.picture = SideBySide(*self.views)
        self.setWidget(self.picture)
        self.note = plain_label()
        self.save = Button(
            "Save picture…", "Save the pseudo-colour picture at full size.", lambda _: save()
        )
        self.add_controls([self.note, self.save])
        self.set_wanted(False)

    def has_content(self, display: Display) -> bool:
        return display.frame.data.image is not None

    def refresh(self, display: Display) -> None:
        _show_runs(self.views, display)
        if self.changed(data := display.frame.data):
            step = data.image.step * picture_step(data) if data.image else 1
            self.note.setText(f"A reduced copy, 1 : {step}" if step > 1 else "")
