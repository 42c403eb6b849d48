const config = {
  responsive: true,
  displaylogo: false,
  doubleClick: "reset",
  toImageButtonOptions: { format: "svg" },
  modeBarButtons: [["toImage"]],
};
const timePlots = [];

// Zooming in time on one plot zooms them all.
function shareTime(source) {
  const range = source.layout.xaxis.range;
  for (const plot of timePlots) {
    if (String(plot.layout.xaxis.range) !== String(range)) {
      Plotly.update(plot, {}, { "xaxis.range": [...range] });
    }
  }
}

for (const plot of document.querySelectorAll(".plot")) {
  const { data, layout } = JSON.parse(plot.firstElementChild.textContent);
  Plotly.newPlot(plot, data, layout, config).then(() => {
    if (layout.meta === "time") {
      timePlots.push(plot);
      plot.on("plotly_relayout", () => shareTime(plot));
    }
  });
}
