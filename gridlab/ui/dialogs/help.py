"""The help page on reading Φ."""

from importlib.resources import files

from PyQt6.QtWidgets import QDialog, QTextBrowser, QVBoxLayout, QWidget


class HelpDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Reading Φ")
        self.resize(680, 640)
        self.page = QTextBrowser()
        self.page.setMarkdown((files("gridlab.resources") / "reading-phi.md").read_text("utf-8"))
        QVBoxLayout(self).addWidget(self.page)
