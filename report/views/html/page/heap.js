/* exported heapView */
/* global el, card, note, swatch, objectLink, Table, chart, colour, seriesColour, bytesAxis */
/* global timeAxis, size, count, exact, percent, time, place, sum */
/* Live bytes over time, and what the heap held at its peak. */
"use strict";

function heapChart(profile, summary) {
  const { times, series, peak_bytes: peak } = profile.heap;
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
  const number = (head, member, format) =>
    ({ head, kind: "number", key: (row) => row[member], show: (row) => format(row[member]) });
  return new Table([
    {
      head: "Object", kind: "cut", alphabetic: true, key: (row) => row.name,
      show: (row) => objectLink(profile, row.index),
    },
    number("At the peak", "bytes_at_peak", size),
    number("Of the peak", "bytes_at_peak", (bytes) => percent(bytes / peak)),
    number("At the end", "live_bytes", size),
    number("Allocations", "allocations", count),
    number("Allocated", "bytes", size),
    { head: "Site", kind: "code.cut.dim.spare", show: (row) => place(row.site) },
  ], objects, { column: 1, descending: true });
}

function heapView(profile) {
  const { heap } = profile;
  const summary = `The heap peaked at ${size(heap.peak_bytes)} after ` +
    `${time(profile, heap.peak_ns)}, and there were ${exact(heap.allocations)} allocations.`;
  return [
    card("Heap over time", note(summary), heapChart(profile, summary),
      el("div.row.legend", heap.series.map((one, index) =>
        el("span.cut", swatch(seriesColour(one, index)),
          objectLink(profile, one.object, one.name)))),
      note("The bands lie in this order, from the bottom.")),
    card("Objects on the heap", heapTable(profile).element),
  ];
}
