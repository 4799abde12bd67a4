/* exported setsView */
/* global el, card, note, swatch, objectLink, Table, chart, colour, seriesColour, axis */
/* global size, count, exact, percent, sum */
/* A simulation's misses in each cache set, by object. */
"use strict";

function setsChart(cache, summary) {
  const { series, sets_per_bar: width } = cache;
  const datasets = series.map((one, index) => ({
    label: one.name, data: one.values, backgroundColor: colour(seriesColour(one, index)),
    barPercentage: one.values.length > 128 ? 1 : 0.85, categoryPercentage: 1,
  }));
  const name = (set) => (width > 1 ? `sets ${set} to ${Number(set) + width - 1}` : `set ${set}`);
  return chart(summary, {
    type: "bar", data: { labels: series[0].values.map((_, bar) => bar * width), datasets },
    tooltip: {
      title: ([item]) => item && name(item.label),
      label: (item) => `${item.dataset.label.slice(0, 60)}: ${exact(item.parsed.y)}`,
    },
    options: {
      interaction: { mode: "index", intersect: false },
      scales: {
        x: {
          stacked: true, grid: { display: false }, title: { display: true, text: "set" },
          ticks: { maxTicksLimit: 16, maxRotation: 0 },
        },
        y: axis("misses", count, { stacked: true }),
      },
    },
  });
}

function setsTable(profile, cache) {
  const rows = cache.series.map((one, index) =>
    ({ ...one, colour: seriesColour(one, index), total: sum(one.values) }));
  const bars = cache.sets_per_bar > 1 ? `${cache.sets_per_bar} sets` : "set";
  return new Table([
    {
      head: "Object", kind: "cut",
      show: (row) => [swatch(row.colour), objectLink(profile, row.object, row.name)],
    },
    { head: "Misses", kind: "number", show: (row) => exact(row.total) },
    {
      head: `In its worst ${bars}`, kind: "number",
      show: (row) => percent(Math.max(...row.values) / row.total),
    },
    { head: "If spread evenly", kind: "number", show: (row) => percent(1 / row.values.length) },
  ], rows);
}

function setsView(profile) {
  return profile.caches.map((cache) => {
    const summary = `${size(cache.bytes)}, ${cache.ways} ways, ${exact(cache.sets)} sets. ` +
      "An object whose misses pile up in a few sets is walked with a stride that conflicts.";
    return card(`L${cache.level} misses per set`, note(summary),
      !cache.is_exact && note("These are estimated from samples. ",
        el("code", "glheap sim --explain"), " counts them, for L2 as well."),
      setsChart(cache, summary), setsTable(profile, cache).element);
  });
}
