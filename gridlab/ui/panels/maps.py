"""The panes that show the map: in the input space, as a grid, as planes, and on a picture."""

from collections.abc import Callable, Sequence
from functools import partial

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QScrollArea, QSlider

from gridlab.lab.edits import Edit, paintable
from gridlab.ui.messages import plain_label, tooltip
from gridlab.ui.panels.controls import Button, Choice
from gridlab.ui.panels.pane import Pane, SideBySide
from gridlab.ui.view_state import ViewState
from gridlab.ui.views.grid_view import GridView
from gridlab.ui.views.input_view import InputView, Tool
from gridlab.ui.views.map_view import MapView
from gridlab.ui.views.picture_view import PictureView
from gridlab.ui.views.planes_view import PlanesView
from gridlab.workbench.display.colouring import colourings
from gridlab.workbench.display.frame import Display, Frame
from gridlab.workbench.display.measured import picture_step
from gridlab.workbench.display.projection import axis_options

_TOOLS: dict[Tool, str] = {
    "select": "Click a unit to select it; Ctrl adds, Shift draws a box. Drag to pan or turn, "
    "scroll to zoom, and double-click to fit.",
    "drag": "Drag a unit to twist the map. Ctrl+Z undoes it.",
    "paint": "Paint more rows into data with two features. Ctrl+Z undoes it.",
    "erase": "Erase rows from data with two features. Ctrl+Z undoes it.",
}


def show_pair(
    views: Sequence[MapView | PictureView], frames: Sequence[Frame | None], names: Sequence[str]
) -> None:
    """Show one frame, or two side by side under their names."""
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
            told = ", ".join(
                f"{key}: {'auto' if settings.get(key) is None else settings[key]}"
                for key in differing
            )
            alike = pair[0].title == pair[1].title and told
            names[index] = f"{'AB'[index]}: {told if alike else frame.title}"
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
        self.picture = SideBySide(*self.views)
        self.setWidget(self.picture)
        self.axes = [
            Choice(f"The {name} axis: a principal component or a feature.", 4)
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
        self.add_controls([*self.axes, self.brush, *self.tools.values(), self.links, self.fields])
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
        _show_runs(self.views, display)
        frame, choices = display.frame, self._state.choices
        if self.changed(frame.projection, choices.links, choices.fields):
            projection, options = frame.projection, axis_options(frame.data)
            for choice, key, extra in zip(
                self.axes, [*projection.axes, None], ({}, {}, {None: "2-D"}), strict=False
            ):
                used = projection.axes[:2] if extra else ()
                choice.offer(extra | {k: name for k, name in options.items() if k not in used}, key)
                choice.setVisible(len(frame.data.features) > 2)
            self.links.setChecked(choices.links)
            self.fields.setChecked(choices.fields)
            self.fields.setEnabled(projection.whole)
            self.tools["drag"].setEnabled(len(projection.axes) == 2)
            for tool in ("paint", "erase"):
                self.tools[tool].setEnabled(projection.whole and paintable(frame.data))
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
        self.text = Choice("Write on each unit the commonest label of its rows.", 9)
        self.text.picked.connect(lambda name: state.choose(unit_labels=name))
        self.solid = Button(
            "3-D",
            "Show a lattice of three axes as a block that turns under the mouse, instead of "
            "slices.",
            lambda on: state.choose(solid_lattice=on),
            "cube",
            toggles=True,
        )
        self.add_controls([self.colour, self.text, self.solid])

    def refresh(self, display: Display) -> None:
        _show_runs(self.views, display)
        frame, choices = display.frame, self._state.choices
        data, axes = frame.data, frame.map.positions.shape[1]
        if self.changed(
            data, frame.colouring.key, choices.unit_labels, choices.solid_lattice, axes
        ):
            self.colour.offer(colourings(data), frame.colouring.key)
            texts = {None: "No text"} | {name: f"Text: {name}" for name in data.labels}
            self.text.offer(texts, choices.unit_labels if choices.unit_labels in texts else None)
            self.text.setEnabled(bool(data.labels))
            self.solid.setChecked(choices.solid_lattice)
            self.solid.setVisible(axes == 3)


class PlanesPane(Pane):
    one_run = True

    def __init__(self, state: ViewState) -> None:
        super().__init__("Component planes")
        self.picture = self.view = PlanesView(state)
        area = QScrollArea()
        area.setWidgetResizable(True)
        area.setFrameShape(area.Shape.NoFrame)
        area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        area.setWidget(self.view)
        self.setWidget(area)

    def refresh(self, display: Display) -> None:
        if self.changed(display.frame.map):
            self.view.show_frame(display.frame)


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

    def refresh(self, display: Display) -> None:
        _show_runs(self.views, display)
        if self.changed(data := display.frame.data):
            step = data.image.step * picture_step(data) if data.image else 1
            self.note.setText(f"A reduced copy, 1 : {step}" if step > 1 else "")
            self.save.setEnabled(data.image is not None)
