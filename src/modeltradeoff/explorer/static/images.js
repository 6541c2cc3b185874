// Saves a chart as a PNG or SVG file.

const PNG_SCALE = 2;

// The links would lead nowhere from a file, and hold row ids that the picture does not show.
function serializeChart(chart) {
  const copy = chart.cloneNode(true);
  for (const title of copy.querySelectorAll("title")) title.remove();
  for (const link of copy.querySelectorAll("a")) link.replaceWith(...link.childNodes);
  copy.setAttribute("height", chart.viewBox.baseVal.height);
  return new XMLSerializer().serializeToString(copy);
}

async function renderPng(markup) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(markup)}`;
  await image.decode();
  const canvas = new OffscreenCanvas(PNG_SCALE * image.width, PNG_SCALE * image.height);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

async function saveChart(event) {
  const format = event.target.dataset?.save;
  if (!format) return;
  const figure = event.target.closest("figure");
  const markup = serializeChart(figure.querySelector("svg"));
  const blob =
    format === "png" ? await renderPng(markup) : new Blob([markup], { type: "image/svg+xml" });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = `${figure.id}.${format}`;
  link.click();
  URL.revokeObjectURL(link.href);
}

document.addEventListener("click", saveChart);
