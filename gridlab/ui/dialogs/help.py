"""The help pages."""

from importlib.resources import files

from PyQt6.QtWidgets import QDialog, QTabWidget, QTextBrowser, QVBoxLayout, QWidget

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
