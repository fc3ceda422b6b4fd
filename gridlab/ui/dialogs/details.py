"""All that stands behind a verdict, with the measures that are worked out only on request."""

import html
from collections.abc import Iterator, Sequence

from PyQt6.QtWidgets import QDialog, QDialogButtonBox, QTextBrowser, QVBoxLayout, QWidget

from gridlab.measures.catalogue import ALL_MEASURES, Figures, details_of, figures_of, remarks_on
from gridlab.measures.neighbours import RANKED_ROWS
from gridlab.measures.topography import Topography
from gridlab.ui.background import Background
from gridlab.ui.panels.verdict import headline, sample_note
from gridlab.ui.theme import ink
from gridlab.workbench.display.measured import Measured


class DetailsDialog(QDialog):
    def __init__(self, parent: QWidget, named: Sequence[tuple[str, Measured]]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Behind the verdict")
        self.resize(820, 540)
        self._named = named
        self._figures = [each.measurement.figures for _, each in named]
        self.page = QTextBrowser()
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.addWidget(self.page)
        layout.addWidget(buttons)
        self.background = Background(self)
        self.background.produced.connect(self._take)
        self.background.finished.connect(self._show)
        self._show()
        maps = [each.topography for _, each in named]
        known = self._figures

        def work() -> Iterator[list[Figures]]:
            yield [_completed(*each) for each in zip(maps, known, strict=True)]

        self.background.start(work)

    def _take(self, figures: list[Figures]) -> None:
        self._figures = figures

    def _show(self, problem: str = "") -> None:
        parts = [html.escape(problem)]
        for (name, measured), figures in zip(self._named, self._figures, strict=True):
            t = measured.topography
            notes = [t.details, sample_note(measured), *remarks_on(figures)]
            if t.evidence.rows > RANKED_ROWS:
                notes.append(f"Trustworthiness and continuity are of {RANKED_ROWS:,} of the rows.")
            parts.append(f"<p>{headline(t, name)} <b>Next:</b> {html.escape(t.next_step)}</p>")
            parts.append(f"<p>{html.escape(' '.join(filter(None, notes)))}</p>")
        self.page.setHtml("".join([*parts, self._table()]))

    def _table(self) -> str:
        rows = [["", *(f"<b>{html.escape(name)}</b>" for name, _ in self._named), ""]]
        for key, each in ALL_MEASURES.items():
            values = [each.text(of[key]) if key in of else "…" for of in self._figures]
            help = f"<span style='color:{ink().faint}'>{html.escape(each.help)}</span>"
            rows.append([each.title.replace(" ", "&nbsp;"), *values, help])
        cells = ("".join(f"<td style='padding-right:14px'>{c}</td>" for c in row) for row in rows)
        return f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"

    def done(self, result: int) -> None:
        self.background.close()
        super().done(result)


def _completed(measured: Topography, known: Figures) -> Figures:
    whole = known if "topographic_product" in known else figures_of(measured)
    return whole | details_of(measured)
