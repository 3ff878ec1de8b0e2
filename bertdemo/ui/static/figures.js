// Draw the figures that Python described.

const figureWidths = new ResizeObserver((changes) => {
  for (const { target } of changes) if (!target.isConnected) figureWidths.unobserve(target), Plotly.purge(target);
  for (const { target } of changes) drawFigure(target);
});

function drawFigures(root) {
  return Promise.all([...root.querySelectorAll(".figure")].map(drawFigure));
}

async function drawFigure(element) {
  const width = element.clientWidth;
  const style = getComputedStyle(element);
  const state = [element.dataset.figure, width, style.color];
  if (!width || state.every((part, index) => part === element.drawn?.[index])) return;
  const isNew = !element.drawn;
  element.drawn = state;

  const { data, layout } = JSON.parse(element.dataset.figure);
  const grid = { gridcolor: style.getPropertyValue("--line") };
  // A plain background, so that a downloaded picture is readable in either theme.
  const paper = style.getPropertyValue("--card");
  const theme = { font: { color: style.color, family: style.fontFamily }, paper_bgcolor: paper, plot_bgcolor: paper };
  const template = { layout: { ...theme, xaxis: grid, yaxis: grid, modebar: { bgcolor: paper, color: style.color } } };
  const buttons = [[imageButton("png"), imageButton("svg")]];
  const config = { displaylogo: false, modeBarButtons: buttons, showTips: false };
  await Plotly.react(element, data, { ...layout, width, template }, config);
  if (!isNew) return;
  figureWidths.observe(element);
  element.on("plotly_click", ({ points }) => {
    element.dispatchEvent(new CustomEvent("pointclick", { bubbles: true, detail: points[0].pointIndex }));
  });
}

const imageButtons = {};

function imageButton(format) {
  return (imageButtons[format] ??= {
    name: format.toUpperCase(),
    icon: { svg: `<svg viewBox="0 0 30 16"><text y="13" font-size="14" fill="currentColor">${format.toUpperCase()}</text></svg>` },
    click({ data, layout, dataset }) {
      const whole = { data: data.map((trace) => (trace.colorbar ? { ...trace, showscale: true } : trace)), layout };
      const size = { width: layout.width, height: layout.height, scale: format === "png" ? 2 : 1 };
      Plotly.downloadImage(whole, { format, filename: dataset.key, ...size });
    },
  });
}
