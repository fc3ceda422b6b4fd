"""The menus: every action once, with its shortcut and what enables it."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, get_args

from PyQt6.QtGui import QAction, QActionGroup, QKeySequence
from PyQt6.QtWidgets import QMainWindow, QMenu, QMenuBar

from gridlab.lab.exports.kinds import EXPORTS
from gridlab.lab.exports.recipe import as_python
from gridlab.ui.dialogs.help import show_about
from gridlab.ui.docking import Panes, arrange
from gridlab.ui.documents import Documents, opening_session, recent_files
from gridlab.ui.exporting import Exporting
from gridlab.ui.files import preferences
from gridlab.ui.panels.controls import Menu
from gridlab.ui.theme import Theme
from gridlab.ui.transport import Transport
from gridlab.workbench.display.frame import Display

Key = QKeySequence.StandardKey
Do = Callable[[], object]
Condition = Callable[[Display], object]


def _loaded(_: Display) -> bool:
    return True


def _can_go_on(display: Display) -> bool:
    return not display.finished


def _has_begun(display: Display) -> bool:
    return display.frame.state.progress > 0


class WindowCommands(NamedTuple):
    show_gallery: Do
    show_lattices: Do
    show_sweep: Do
    show_help: Callable[..., object]
    take_snapshot: Do
    toggle_rival: Do
    select_none: Do
    copy_as_command: Do
    fit_views: Do
    set_theme: Callable[[Theme], object]
    place: Do
    write_report: Do


class Menus:
    def __init__(
        self,
        window: QMainWindow,
        panes: Panes,
        documents: Documents,
        exporting: Exporting,
        transport: Transport,
        commands: WindowCommands,
    ) -> None:
        self._window, self._panes, self._commands = window, panes, commands
        self._documents, self._exporting, self._transport = documents, exporting, transport
        self.actions: dict[str, QAction] = {}
        self._conditions: dict[QAction, Condition] = {}
        for title, fill in (
            ("&File", self._file),
            ("&Edit", self._edit),
            ("&Run", self._run),
            ("&View", self._view),
            ("&Help", self._help),
        ):
            self._menu = self._submenu(window.menuBar(), title)
            fill()

    @staticmethod
    def _submenu(parent: QMenu | QMenuBar | None, title: str) -> QMenu:
        assert parent is not None
        menu = Menu(title, parent)
        parent.addMenu(menu)
        menu.setToolTipsVisible(True)
        return menu

    def _add(
        self,
        text: str,
        help: str,
        do: Do,
        keys: str | Key = "",
        when: Condition | None = None,
        menu: QMenu | None = None,
    ) -> QAction:
        action = QAction(text, self._window)
        action.setShortcut(QKeySequence(keys))
        shown = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(f"<qt>{help} ({shown})</qt>" if shown else f"<qt>{help}</qt>")
        action.triggered.connect(lambda: do())
        (menu or self._menu).addAction(action)
        self.actions[text.replace("&", "").rstrip("…")] = action
        if when:
            self._conditions[action] = when
            action.setEnabled(False)
        return action

    def _file(self) -> None:
        documents, exporting, add = self._documents, self._exporting, self._add
        add(
            "&New",
            "Start again with IGG on the cross.",
            partial(documents.replace, opening_session),
            Key.New,
        )
        add("&Open…", "Open a table, an image, a session or a map.", documents.choose, Key.Open)
        self.recent = self._submenu(self._menu, "Open &Recent")
        self.recent.aboutToShow.connect(self._list_recent)
        add(
            "Open &Map…", "Open a map from SOM_PAK or MiniSom, with its data.", documents.choose_map
        )
        add(
            "&Gallery…",
            "Every experiment of the two papers, ready to play.",
            self._commands.show_gallery,
            "Ctrl+G",
        )
        add(
            "&Locate Data…",
            "Find the data file that this session refers to.",
            documents.locate,
            when=lambda d: d.absent,
        )
        self._menu.addSeparator()
        add(
            "&Save",
            "Save the data, the timeline, the snapshots and the view.",
            documents.save,
            Key.Save,
            _loaded,
        )
        add(
            "Save &As…",
            "Save the session under another name.",
            documents.save_as,
            "Ctrl+Shift+S",
            _loaded,
        )
        self._menu.addSeparator()
        results = self._submenu(self._menu, "&Export")
        for name, kind in EXPORTS.items():
            add(
                f"{kind.title}…",
                kind.help,
                self._commands.write_report
                if name == "report"
                else partial(exporting.result, name),
                when=partial(_exports, name),
                menu=results,
            )
        views = self._submenu(self._menu, "Export &View")
        for pane in self._panes:
            if pane.picture:
                add(
                    f"{pane.windowTitle()} as Image…",
                    "Save this view as PDF, SVG or PNG, at a chosen size.",
                    partial(exporting.view, pane),
                    when=pane.has_content,
                    menu=views,
                )
        add(
            "Strip of Epochs…",
            "Save chosen epochs side by side, as one figure.",
            exporting.strip,
            when=lambda d: d.progress.reached >= 1 and not d.absent,
            menu=views,
        )
        add(
            "Run as GIF…",
            "Save the run so far as an animation.",
            exporting.film,
            when=lambda d: d.progress.reached,
            menu=views,
        )
        add(
            "&Place a File on the Map…",
            "Show another file's rows on the map, with their clusters and likely labels.",
            self._commands.place,
            when=_loaded,
        )
        self._menu.addSeparator()
        add("&Quit", "Close gridlab.", self._window.close, "Ctrl+Q")

    def _list_recent(self) -> None:
        self.recent.clear()
        for paths in recent_files():
            name = f"{paths[0].name} and {len(paths) - 1} more" if paths[1:] else paths[0].name
            self.recent.addAction(name.replace("&", "&&"), partial(self._documents.open, paths))
        if self.recent.isEmpty() and (nothing := self.recent.addAction("Nothing yet")):
            nothing.setEnabled(False)

    def _edit(self) -> None:
        add = self._add
        add(
            "&Undo",
            "Go back to before the last drag, stroke or setting.",
            self._transport.undo,
            Key.Undo,
            lambda d: d.can_undo,
        )
        add(
            "&Redo",
            "Make that change again.",
            self._transport.redo,
            "Ctrl+Shift+Z",
            lambda d: d.can_redo,
        )
        self._menu.addSeparator()
        add(
            "&Paste a Table",
            "Train on cells copied from a spreadsheet.",
            self._documents.paste,
            Key.Paste,
        )
        add(
            "Copy as P&ython",
            "A script that reproduces this run exactly.",
            partial(self._exporting.copy, as_python),
            when=_loaded,
        )
        add(
            "Copy as &Command",
            "A command that reproduces this run exactly.",
            self._commands.copy_as_command,
            when=_loaded,
        )
        self._menu.addSeparator()
        add(
            "Select &None",
            "Clear the selected units and the lit pairs.",
            self._commands.select_none,
            "Esc",
        )

    def _run(self) -> None:
        transport, add = self._transport, self._add
        add(
            "&Reset",
            "Go back to the start. Nothing is lost.",
            transport.reset,
            "Ctrl+R",
            lambda d: _has_begun(d) or d.can_undo,
        )
        add(
            "Step &Back",
            "Go back one step of the last kind.",
            transport.back,
            "Ctrl+Left",
            _has_begun,
        )
        add(
            "&Play", "Play or pause. A finished run carries on.", transport.toggle, "Space", _loaded
        )
        add(
            "Step &Sample",
            "Present one sample v: see its winner and how the units move.",
            partial(transport.step, "sample"),
            "Ctrl+.",
            lambda d: _can_go_on(d) and not d.frame.batch,
        )
        add(
            "Step P&hase",
            "Finish the present phase. IGG's are organise, grow and rewire.",
            partial(transport.step, "phase"),
            "Ctrl+Right",
            _can_go_on,
        )
        add(
            "Step &Epoch",
            "Finish the present epoch.",
            partial(transport.step, "epoch"),
            "Ctrl+Shift+Right",
            _can_go_on,
        )
        add(
            "Run to E&nd",
            "Train to the end at full speed.",
            transport.finish,
            "Ctrl+End",
            _can_go_on,
        )
        self._menu.addSeparator()
        add(
            "Snapsho&t",
            "Keep the map as it is now.",
            self._commands.take_snapshot,
            "Ctrl+T",
            _loaded,
        )
        add(
            "Side by S&ide",
            "Run the other method beside this one, in step by samples seen.",
            self._commands.toggle_rival,
            "Ctrl+B",
            _loaded,
        ).setCheckable(True)
        add(
            "S&wap",
            "Put the other run in front, to change its settings or to inspect it.",
            transport.swap,
            when=lambda d: d.rival,
        )
        self._menu.addSeparator()
        add(
            "Which &Lattice Fits My Data?…",
            "Train lattices of several dimensions and compare their Φ.",
            self._commands.show_lattices,
            "Ctrl+L",
            lambda d: not d.absent,
        )
        add(
            "Sweep &a Setting…",
            "Try several values of one or two settings, each over several seeds.",
            self._commands.show_sweep,
            "Ctrl+Shift+L",
            lambda d: not d.absent,
        )

    def _view(self) -> None:
        window = self._window
        for pane in self._panes:
            self._menu.addAction(pane.toggleViewAction())
        self._menu.addSeparator()
        self._add("&Fit Views", "Undo zooming and panning.", self._commands.fit_views, "Ctrl+0")
        self._add(
            "&Restore Layout",
            "Put every pane back in its first place.",
            partial(arrange, window, self._panes),
        )
        themes, group = self._submenu(self._menu, "&Theme"), QActionGroup(window)
        for theme in get_args(Theme):
            action = self._add(
                f"&{theme.title()}",
                f"Use the {theme} theme.",
                partial(self._commands.set_theme, theme),
                menu=themes,
            )
            action.setCheckable(True)
            action.setChecked(theme == preferences().value("theme", "system"))
            group.addAction(action)

    def _help(self) -> None:
        self._add(
            "&Reading Φ", "What the bars and the verdict mean.", self._commands.show_help, "F1"
        )
        for text, topic in (("How a &SOM Learns", "som"), ("How a &Grid Grows", "igg")):
            self._add(text, "The method, step by step.", partial(self._commands.show_help, topic))
        self._add(
            "&About gridlab", "The version and the sources.", partial(show_about, self._window)
        )

    def show_display(self, display: Display) -> None:
        for action, condition in self._conditions.items():
            action.setEnabled(bool(condition(display)))
        self.actions["Side by Side"].setChecked(display.rival is not None)


def _exports(kind: str, display: Display) -> bool:
    return kind in display.exports
