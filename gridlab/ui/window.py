"""The main window: panes that mirror the worker's newest display."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

from PyQt6.QtCore import QEvent, Qt, QTimer
from PyQt6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PyQt6.QtWidgets import QAbstractButton, QApplication, QDialog, QMainWindow

from gridlab.ui import docking
from gridlab.ui.dialogs.compare import CompareDialog
from gridlab.ui.dialogs.help import HelpDialog
from gridlab.ui.documents import Documents, local_files, opening_session
from gridlab.ui.exporting import Exporting
from gridlab.ui.files import preferences
from gridlab.ui.menus import Menus, WindowCommands
from gridlab.ui.messages import open_dialog, warn
from gridlab.ui.panels.clusters import ClustersPane
from gridlab.ui.panels.entry import EntryBar
from gridlab.ui.panels.experiment import ExperimentPanel
from gridlab.ui.panels.inspector import InspectorPane
from gridlab.ui.panels.maps import GridPane, InputPane, PicturePane, PlanesPane
from gridlab.ui.panels.measures import HistoryPane, PhiPane
from gridlab.ui.panels.pane import Pane
from gridlab.ui.panels.snapshots import SnapshotsPane
from gridlab.ui.panels.status import COMPILING, StatusBar
from gridlab.ui.panels.timeline import TimelineBar
from gridlab.ui.recovery import RecoveryFolder, offer_recovery
from gridlab.ui.segmenting import Segmenting
from gridlab.ui.theme import Theme, apply_theme
from gridlab.ui.toolbar import ToolBar
from gridlab.ui.transport import Transport
from gridlab.ui.view_state import ViewState
from gridlab.ui.worker import Worker
from gridlab.workbench.display.choices import Choices
from gridlab.workbench.display.frame import Display, Frame
from gridlab.workbench.workbench import Workbench

_FRAME_SECONDS = 1 / 95


class MainWindow(QMainWindow):
    """`as_command` spells a run as a command line, which only the layer above knows how to."""

    def __init__(self, as_command: Callable[..., str]) -> None:
        super().__init__()
        self._as_command = as_command
        self.theme: Theme = preferences().value("theme", "system")
        apply_theme(self.theme)
        self.display: Display | None = None
        self._drawn = 0.0
        self._closing = False
        self._recovery = self._recovery_folder()
        self.worker = Worker(self._recovery.folder if self._recovery else None)
        self.state, self._rival_state = ViewState(self), ViewState(self)
        self.transport = Transport(self.worker)
        self.documents = Documents(self, self.worker)
        self.exporting = Exporting(self, self.worker, self.state)
        self.segmenting = Segmenting(self, self.worker, as_command)
        self._build_panes()
        self.menus = self._build_menus()
        self.toolbar = ToolBar(self.menus.actions, self.transport)
        self.addToolBar(self.toolbar)
        self.entry = EntryBar(self.documents.turn_entry)
        self.addToolBarBreak()
        self.addToolBar(self.entry)
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.setTimerType(Qt.TimerType.PreciseTimer)
        self._connect()
        for button in self.findChildren(QAbstractButton):
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.pressed.connect(self.leave_field)
        self.setWindowTitle("gridlab")
        self.setAcceptDrops(True)
        docking.restore(self, self.panes)
        self.entry.hide()

    def _recovery_folder(self) -> RecoveryFolder | None:
        try:
            return RecoveryFolder.new()
        except OSError as error:
            warn(self, f"Autosave is off, because {error.filename} cannot be written.")
            return None

    def _build_panes(self) -> None:
        state, worker, exporting = self.state, self.worker, self.exporting
        self.experiment = ExperimentPanel(worker)
        self.settings = Pane("Experiment")
        self.settings.setWidget(self.experiment)
        self.snapshots = SnapshotsPane(worker)
        self.input = InputPane(state, self._rival_state, self.transport.edit)
        self.grid = GridPane(state, self._rival_state)
        self.planes = PlanesPane(state, self._rival_state)
        self.picture = PicturePane(state, self._rival_state, lambda: exporting.result("picture"))
        self.phi = PhiPane(state, worker, self.show_help)
        self.history = HistoryPane(state, self.transport.seek)
        self.clusters = ClustersPane(state, self.segmenting, self.grid.views)
        self.inspector = InspectorPane(state, self.segmenting)
        self.panes = docking.Panes(
            *(self.settings, self.snapshots, self.input, self.picture, self.grid, self.planes),
            *(self.phi, self.history, self.clusters, self.inspector),
        )
        for pane in self.panes:
            pane.follow(state, self._rival_state)
        self.timeline, self.status = TimelineBar(), StatusBar(worker)
        self.addToolBar(Qt.ToolBarArea.BottomToolBarArea, self.timeline)
        self.setStatusBar(self.status)

    def _build_menus(self) -> Menus:
        commands = WindowCommands(
            self.show_gallery,
            lambda: self.show_sweep(lattices=True),
            lambda: self.show_sweep(),
            self.show_help,
            self.snapshots.take,
            self.toggle_rival,
            lambda: self.state.choose(selected=(), defect=None, border=None, row=None),
            lambda: self.exporting.copy(self._as_command),
            self.fit_views,
            self.set_theme,
            self.segmenting.place,
            self.segmenting.report,
        )
        return Menus(self, self.panes, self.documents, self.exporting, self.transport, commands)

    def _connect(self) -> None:
        self._timer.timeout.connect(self._draw)
        for view in (self.input.view, self.grid.view):
            # A zoom repaints anyway, so let that paint be of the newest display.
            view.box.sigRangeChangedManually.connect(self._draw)
        self.worker.changed.connect(self._schedule)
        self.worker.failed.connect(self._report)
        self.menus.actions["Select None"].triggered.connect(self.leave_field)
        self.state.chosen.connect(self._pass_choices)
        self._rival_state.chosen.connect(self._pass_rival_choices)
        self.experiment.source_picked.connect(self._pick_source)
        self.experiment.drawn.connect(lambda name, value: self.documents.draw(**{name: value}))
        self.experiment.unfold.clicked.connect(self.transport.unfold)
        self.experiment.open_button.clicked.connect(self.documents.choose)
        self.experiment.columns_button.clicked.connect(self.documents.choose_columns)
        self.timeline.sought.connect(self.transport.seek)
        self.timeline.branch_picked.connect(self.transport.switch_branch)
        self.segmenting.wrote.connect(lambda text: self.status.showMessage(text, 5000))
        self.snapshots.compared.connect(self._compare)
        if hints := QApplication.styleHints():
            hints.colorSchemeChanged.connect(self._repaint)

    def start(self, files: Sequence[Path] = ()) -> None:
        self.timeline.scrubber.setFocus()
        self.worker.start()
        self.worker.open(opening_session, "Preparing the data", then=lambda _: self._welcome(files))

    def _welcome(self, files: Sequence[Path]) -> None:
        if files:
            self.documents.open(files)
        else:
            offer_recovery(self, self.worker)

    # The look

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        preferences().setValue("theme", theme)
        self._repaint()

    def _repaint(self) -> None:
        apply_theme(self.theme)
        self.toolbar.paint_icons()
        for pane in self.panes:
            pane.renew()

    def fit_views(self) -> None:
        for view in (*self.input.views, *self.grid.views):
            view.fit()

    # Drawing

    def _schedule(self) -> None:
        wait = max(round(1000 * (self._drawn + _FRAME_SECONDS - time.monotonic())), 0)
        if not self._closing and not 0 <= self._timer.remainingTime() <= wait:
            self._timer.start(wait)

    def _draw(self) -> None:
        self._drawn = time.monotonic()
        self._timer.stop()
        if self.status.show_activity():
            self._timer.start(100)
        display, old = self.worker.display, self.display
        if display is None:
            for view in (self.input.view, self.grid.view):
                view.placeholder = (
                    f"{COMPILING}."
                    if self.worker.compiling
                    else "Choose data on the left, or open a file."
                )
                view.redraw()
        elif display is not old:
            self.display = display
            self._follow_run(display, old)
            bars = self.menus, self.toolbar, self.entry, self.timeline, self.status
            for part in (*bars, self.experiment):
                part.show_display(display)
            for pane in self.panes:
                pane.show_display(display)
            name = display.path.name if display.path else display.frame.data.name
            self.setWindowTitle(f"{name.replace('[*]', '')}[*] – gridlab")
            self.setWindowModified(display.unsaved)

    def _follow_run(self, display: Display, old: Display | None) -> None:
        if old is None or display.session is not old.session:
            self.experiment.new_session()
            self.state.adopt(display.choices)
            (self.picture if display.frame.data.image else self.input).raise_()
        elif display.frame.run is not old.frame.run:
            self.state.choose(selected=(), defect=None, border=None, row=None)
            if len(display.snapshots) > len(old.snapshots):
                self.status.showMessage("The run that was here is kept as a snapshot.", 5000)

    def _pass_choices(self) -> None:
        choices, old = self.state.choices, self._rival_state.choices
        own = {name: getattr(old, name) for name in ("selected", "clusters", "row")}
        self._rival_state.adopt(choices.model_copy(update=own | {"border": None}))
        if self.display:
            session = self.display.session
            self.worker.cancel("choices")
            self.worker.submit(lambda bench: _choose(bench, session, choices), key="choices")
            if choices.border and choices.border != self.display.choices.border:
                self.clusters.come_forward()

    def _pass_rival_choices(self) -> None:
        choices = self._rival_state.choices
        if self.display:
            self.worker.submit(lambda bench: setattr(bench, "rival_choices", choices))

    def _report(self, message: str) -> None:
        if not self._closing:
            self._show_settings_again()
            warn(self, message)

    def _show_settings_again(self) -> None:
        self.experiment.forget()
        if self.display:
            self.experiment.show_display(self.display)

    # Actions that open something

    def _pick_source(self, key: str) -> None:
        self._show_settings_again()  # the list names the open data until others have replaced them
        self.documents.pick_source(key)

    def toggle_rival(self) -> None:
        if display := self.display:
            kind = display.frame.experiment.training.kind
            other = self.experiment.other_method("som" if kind == "igg" else "igg")
            self.worker.submit(lambda bench: bench.toggle_rival(other), "Starting the other run")

    def show_help(self, topic: str = "reading-phi") -> None:
        open_dialog(HelpDialog(self, topic), modal=False)

    def show_gallery(self) -> None:
        from gridlab.ui.dialogs.gallery import GalleryDialog

        dialog = GalleryDialog(self)
        dialog.chosen.connect(self.documents.open_entry)
        open_dialog(dialog, modal=False)

    def show_sweep(self, lattices: bool = False) -> None:
        from gridlab.ui.dialogs.sweep import SweepDialog

        if self.display:
            dialog = SweepDialog(self, self.display, self.worker, self.exporting, lattices)
            open_dialog(dialog, modal=False)

    def _compare(self, named: Sequence[tuple[str, Frame]]) -> None:
        dialog = CompareDialog(self, named, self.state.choices)
        dialog.exported.connect(self.exporting.picture)
        open_dialog(dialog, modal=False)

    # Events

    def leave_field(self) -> None:
        """Apply what has been typed, and give the keys back to the run."""
        if not isinstance(self.focusWidget(), QAbstractButton):
            self.timeline.scrubber.setFocus()

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        if event and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.leave_field()

    def event(self, event: QEvent | None) -> bool:
        """Space plays, unless the keyboard has been moved to a button."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            event.setAccepted(
                event.key() == Qt.Key.Key_Space and isinstance(self.focusWidget(), QAbstractButton)
            )
            return event.isAccepted()
        return super().event(event)

    def dragEnterEvent(self, event: QDragEnterEvent | None) -> None:
        if event and (content := event.mimeData()) and local_files(content.urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent | None) -> None:
        if event and (content := event.mimeData()) and (paths := local_files(content.urls())):
            self.documents.open(paths)

    def closeEvent(self, event: QCloseEvent | None) -> None:
        if event and not self._closing:
            event.ignore()
            self.documents.guard(lambda: QTimer.singleShot(0, self.quit))

    def quit(self) -> None:
        """Close for good, without asking."""
        if self._closing:
            return
        self._closing = True
        docking.remember(self, self.panes)
        self._timer.stop()
        for dialog in self.findChildren(QDialog):
            dialog.reject()
        self.close()
        self.worker.stop()
        if self._recovery:
            self._recovery.remove()


def _choose(bench: Workbench, session: object, choices: Choices) -> None:
    if bench.session is session:  # one that has been opened since has choices of its own
        bench.choices = choices
