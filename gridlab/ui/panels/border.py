"""The evidence for or against a border between two units."""

import pyqtgraph as pg

from gridlab.measures.clusters import Border
from gridlab.ui.messages import plain_label
from gridlab.ui.panels.pane import SideBySide
from gridlab.ui.theme import ink, style_plot


class BorderView(SideBySide):
    def __init__(self) -> None:
        plot, evidence = pg.PlotWidget(enableMenu=False), plain_label(wrap=True)
        super().__init__(plot, evidence)
        self.plot, self.evidence = plot, evidence
        style_plot(plot)
        plot.setMouseEnabled(False, False)
        plot.hideButtons()
        plot.setLabel("left", "Rows")
        evidence.setMargin(6)

    def show_border(self, border: Border, units: tuple[int, int]) -> None:
        self.evidence.setText(border.text)
        self.plot.clear()
        self.plot.setVisible(len(border.counts) > 0)
        edges, colours = border.edges, ink()
        self.plot.addItem(
            pg.BarGraphItem(
                x0=edges[:-1],
                x1=edges[1:],
                height=border.counts,
                brush=colours.unit,
                pen=colours.paper,
            )
        )
        if border.valley:
            self.plot.addItem(
                pg.LinearRegionItem(
                    border.valley, brush=colours.fold + "40", pen=colours.fold, movable=False
                )
            )
        self.plot.setLabel("bottom", f"← unit {units[0]} | unit {units[1]} →")
