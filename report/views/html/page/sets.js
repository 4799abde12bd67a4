/* exported setsCards */
/* global el, note, swatch, tableCard, objectColumn, numberColumn, chart, colour, seriesColour */
/* global axis, size, count, exact, percent, ratio, sum */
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

function setsCard(profile, cache) {
  const rows = cache.series.map((one, index) =>
    ({ ...one, index: one.object, colour: seriesColour(one, index), total: sum(one.values) }));
  const names = objectColumn(profile);
  const conflicts = ({ index }) => {
    const misses = (profile.simulation.misses || []).find(({ object }) => object.index === index);
    const causes = misses && misses[`l${cache.level}`];
    return causes && ratio(causes.conflict, sum(causes));
  };
  const summary = `${size(cache.bytes)}, ${cache.ways} ways, ${exact(cache.sets)} sets. ` +
    "Misses that pile up in a few sets are conflicts. Even ones can be too: a walk down " +
    "columns crowds one set at a time.";
  return tableCard(`L${cache.level} misses per set`, [
    { ...names, show: (row) => [swatch(row.colour), names.show(row)] },
    numberColumn("Misses", (row) => row.total, exact),
    numberColumn("Conflict misses", conflicts, percent),
    numberColumn(`In its worst ${cache.sets_per_bar > 1 ? `${cache.sets_per_bar} sets` : "set"}`,
      (row) => Math.max(...row.values) / row.total, percent),
    numberColumn("If spread evenly", (row) => 1 / row.values.length, percent, "spare"),
  ], rows, {
    above: [note(summary), !cache.is_exact && note("These are estimated from samples. ",
      el("code", "glheap sim --explain"), " counts them, and tells conflicts from other misses."),
    setsChart(cache, summary)],
  });
}

function setsCards(profile) {
  return profile.charts.sets.map((cache) => setsCard(profile, cache));
}
