/* exported chart, clearCharts, colour, seriesColour, axis, bytesAxis, timeAxis */
/* global Chart, el, size, time */
/* Chart.js in the page's colours. */
"use strict";

const SERIES_COLOURS = 7;

function colour(variable) {
  return getComputedStyle(document.documentElement).getPropertyValue(variable).trim();
}

/* A series with no object is the sum of all that have none of their own. */
function seriesColour(series, index) {
  return series.object === null ? "--series-rest" : `--series-${index % SERIES_COLOURS}`;
}

function axis(title, format, more = {}) {
  return {
    type: "linear",
    title: { display: Boolean(title), text: title },
    grid: { color: colour("--rule") },
    ...more,
    ticks: { callback: format, maxTicksLimit: 9, maxRotation: 0, ...more.ticks },
  };
}

/* Its ticks lie on powers of two, so that they read as round numbers. */
function bytesAxis(title, most, more = {}) {
  const stepSize = 2 ** Math.max(0, Math.ceil(Math.log2(most / 7)));
  return axis(title, size, { min: 0, suggestedMax: most, ticks: { stepSize }, ...more });
}

function timeAxis(profile) {
  const { from, to } = profile.window;
  return axis(profile.traits.has_clock ? "time" : "accesses", (value) => time(profile, value),
    { min: 1e9 * from, max: 1e9 * (to || profile.wall_seconds) || undefined,
      ticks: { includeBounds: false } });
}

/* `label` tells a screen reader what the chart shows. `tooltip` are Chart.js's callbacks. */
function chart(label, { type, data, options, tooltip, legend = false }) {
  const canvas = el("canvas", { role: "img", "aria-label": label });
  const frame = el("div.chart", canvas);
  Chart.defaults.color = colour("--dim");
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  const plugins = {
    legend: { display: legend, align: "end", labels: { usePointStyle: true, boxHeight: 7 } },
    tooltip: { callbacks: tooltip, filter: (item) => item.parsed.y !== 0 || type === "scatter" },
  };
  /* Chart.js sizes a chart by its place in the page, which it has once the view is shown. */
  queueMicrotask(() => new Chart(canvas, {
    type, data, options: { animation: false, maintainAspectRatio: false, plugins, ...options },
  }));
  return frame;
}

function clearCharts() {
  Object.values(Chart.instances).forEach((instance) => instance.destroy());
}
