"""The help pages, and About."""

from importlib.resources import files

from PyQt6.QtWidgets import QDialog, QMessageBox, QTabWidget, QTextBrowser, QVBoxLayout, QWidget

from gridlab.ui.messages import open_dialog
from gridlab.version import __version__

_TITLES = {"som": "The SOM", "igg": "IGG", "reading-phi": "Reading Φ"}


class HelpDialog(QDialog):
    def __init__(self, parent: QWidget, topic: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Help")
        self.resize(680, 660)
        self.tabs, self._pages = QTabWidget(), []
        for name, title in _TITLES.items():
            page = QTextBrowser()
            page.setMarkdown((files("gridlab.resources") / f"{name}.md").read_text("utf-8"))
            self._pages.append(page)
            self.tabs.addTab(page, title)
        self.tabs.setCurrentIndex(list(_TITLES).index(topic))
        QVBoxLayout(self).addWidget(self.tabs)

    @property
    def page(self) -> QTextBrowser:
        return self._pages[self.tabs.currentIndex()]


def show_about(parent: QWidget) -> None:
    text = (
        f"gridlab {__version__}\n\n"
        "The topographic function: Villmann, Der, Herrmann and Martinetz, 1994.\n"
        "Incremental Grid Growing: Blackmore and Miikkulainen, 1993.\n\n"
        "Built on PyQt6, which is under the GPL, version 3."
    )
    open_dialog(QMessageBox(QMessageBox.Icon.Information, "About gridlab", text, parent=parent))
