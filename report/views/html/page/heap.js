/* exported heapView */
/* global el, card, note, swatch, objectLink, chart, colour, seriesColour, bytesAxis, timeAxis */
/* global tableCard, objectColumn, siteColumn, numberColumn, size, count, exact, percent */
/* global time, sum */
/* Live bytes over time, and what the heap held at its peak. */
"use strict";

function heapChart(profile, summary) {
  const { times, series, peak_bytes: peak } = profile.charts.heap;
  const datasets = series.map((one, index) => ({
    label: one.name, data: one.values.map((y, at) => ({ x: times[at], y })),
    backgroundColor: colour(seriesColour(one, index)), borderColor: colour("--card"),
    borderWidth: 1, pointRadius: 0, fill: index ? "-1" : "origin",
  }));
  return chart(summary, {
    type: "line", data: { datasets },
    tooltip: {
      title: ([item]) => item && time(profile, item.parsed.x),
      label: (item) => `${item.dataset.label.slice(0, 60)}: ${size(item.parsed.y)}`,
    },
    options: {
      interaction: { mode: "index", intersect: false },
      scales: { x: timeAxis(profile), y: bytesAxis("live", peak, { stacked: true }) },
    },
  });
}

function heapTable(profile) {
  const objects = profile.objects.filter((object) => object.kind === "heap");
  const peak = Math.max(profile.heap.peak_bytes, sum(objects.map((one) => one.bytes_at_peak)));
  return tableCard("Objects on the heap", [objectColumn(profile),
    numberColumn("At the peak", (row) => row.bytes_at_peak, size),
    numberColumn("Of the peak", (row) => row.bytes_at_peak / peak, percent, "spare"),
    numberColumn("At the end", (row) => row.live_bytes, size, "spare"),
    numberColumn("Allocations", (row) => row.allocations, count),
    numberColumn("Allocated", (row) => row.bytes, size, "spare"),
    siteColumn("Site", (row) => row.site),
  ], objects, { sort: "At the peak" });
}

function growthTable(profile) {
  const rate = numberColumn("Growth", (row) => row.bytes_per_hour, (bytes) => `${size(bytes)}/h`);
  return tableCard("Sites that grow", [objectColumn(profile),
    numberColumn("Reached", (row) => row.most_bytes, size),
    { ...rate, isFilled: null, show: (row) => rate.show(row) || "never freed" },
    numberColumn("Live blocks", (row) => row.live_blocks, exact, "spare"),
    siteColumn("Site", (row) => row.site),
  ], profile.heap.growing, { rows: 10, leftOut: profile.heap.growing_left_out });
}

function heapView(profile) {
  const { heap } = profile.charts;
  const summary = `The heap peaked at ${size(heap.peak_bytes)} after ` +
    `${time(profile, heap.peak_ns)}. There were ${exact(profile.heap.allocations)} allocations.`;
  return [
    card("Heap over time", note(summary), heapChart(profile, summary),
      el("div.row.legend", heap.series.map((one, index) =>
        el("span", swatch(seriesColour(one, index)),
          objectLink(profile, one.object, one.name)))),
      note("The bands lie in this order, from the bottom.")),
    growthTable(profile), heapTable(profile),
  ];
}
