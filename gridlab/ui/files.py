"""Asking for files."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PyQt6.QtCore import QSettings
from PyQt6.QtWidgets import QFileDialog, QWidget

from gridlab.ui.messages import open_dialog


def preferences() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "gridlab", "gridlab")


def _dialog(
    parent: QWidget, title: str, filters: Sequence[str], then: Callable[[list[Path]], object]
) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(preferences().value("folder", "")))
    dialog.setNameFilters(filters)

    def accepted() -> None:
        paths = [Path(name) for name in dialog.selectedFiles()]
        preferences().setValue("folder", str(paths[0].parent))
        then(paths)

    dialog.accepted.connect(accepted)
    return dialog


def choose_to_open(
    parent: QWidget,
    title: str,
    then: Callable[[list[Path]], object],
    filters: Sequence[str] = ("All files (*)",),
) -> None:
    dialog = _dialog(parent, title, filters, then)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    open_dialog(dialog)


def choose_to_save(
    parent: QWidget, title: str, name: str, suffixes: Sequence[str], then: Callable[[Path], object]
) -> None:
    """The chosen type gives the name its suffix, before the dialog asks about overwriting."""
    filters = {f"{suffix[1:].upper()} (*{suffix})": suffix for suffix in suffixes}
    dialog = _dialog(parent, title, list(filters), lambda paths: then(paths[0]))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffixes[0])
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
    dialog.selectFile(
        "".join(each if each.isalnum() or each in " -_" else "_" for each in name) + suffixes[0]
    )
    open_dialog(dialog)
