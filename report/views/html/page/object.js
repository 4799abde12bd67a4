/* exported objectView */
/* global el, card, note, figureList, objectAddress, findingCard, layoutCard, sourceCard */
/* global tableCard, textColumn, siteColumn, numberColumn, dramColumn, margin, stackCards */
/* global servedCards, leakFigures, leakStacksCard, missCards, nodesCard */
/* global chart, colour, bytesAxis, timeAxis, levelColour, levelList, levelName, inLevelOrder */
/* global size, count, exact, plural, percent, cost, time, place, ratio */
/* Everything about one object. */
"use strict";

const POINT_SHAPES = ["circle", "triangle", "rect", "rectRot", "crossRot", "star", "cross"];

function objectFigures(profile, object) {
  const { allocations, latency, imbalance } = object;
  return figureList([
    ["Share", [percent(object.share), margin(object.margin)]],
    [profile.traits.heading, cost(profile, object.cost)],
    !profile.exact && ["Samples", exact(object.samples)],
    object.reads + object.writes > 0 &&
      ["Reading, writing", `${count(object.reads)}, ${count(object.writes)}`],
    object.allocator_cost > 0 && ["In the allocator", cost(profile, object.allocator_cost)],
    latency && ["Mean latency", `${exact(latency.mean)} cycles`],
    latency && ["p95 latency", `${exact(latency.p95)} cycles`],
    imbalance && ["Imbalance", `${imbalance.ratio.toFixed(2)}x`],
    object.size > 0 && [allocations ? "Peak size" : "Size", size(object.size)],
    allocations > 0 && ["At the end", size(object.live_bytes)],
    allocations > 0 && ["Allocated, freed", `${exact(allocations)}, ${exact(object.frees)}`],
    allocations > 1 && ["In all", size(object.bytes)],
    allocations > 1 && ["Mean block", size(object.bytes / allocations)],
    allocations > 1 && ["Largest", size(object.largest_block)],
    ...leakFigures(object),
  ]);
}

function namingNote({ naming }) {
  return naming && naming.reason && note(`The name is ${naming.confidence}: ${naming.reason}.`,
    naming.aliases.length > 0 && [" Also known as ", el("code", naming.aliases.join(", ")), "."]);
}

function typesCard(profile, { types, variables }) {
  const through = ({ type }) => variables.filter((row) => row.type === type && row.name[0] !== "(")
    .slice(0, 3).map((row) => row.name).join(", ");
  return types && tableCard("Types in the pool", [textColumn("Type", (row) => row.name),
    textColumn("Through", through, "dim"), numberColumn("Of it", (row) => row.share, percent),
    numberColumn(profile.traits.heading, (row) => row.cost, (value) => cost(profile, value)),
  ], types, { rows: 10 });
}

function summaryCard(profile, object) {
  const { site } = object;
  const verb = object.allocations ? "allocated" : "declared";
  const where = site && [` · ${verb} `, site.function && ["in ", el("code", site.function), " "],
    site.file && ["at ", el("code", { title: site.path }, place(site))]];
  return el("section.card", { "aria-label": "Summary" },
    el("h2.code.name", { id: "name" }, object.name),
    object.kind !== "other" && note(object.kind, " · ", el("code", object.type), where),
    namingNote(object), objectFigures(profile, object), levelList(profile, object),
    profile.findings.filter((finding) => finding.object_index === object.index)
      .map((finding) => findingCard(profile, finding, true)));
}

function usageCard({ usage }) {
  return usage && tableCard("How it is used", [
    numberColumn("Of it", (row) => row.share, percent), siteColumn("Loop at", (row) => row.site),
    { head: "Pattern", kind: "sentence", text: (row) => row.text, show: (row) => row.text },
  ], usage.loops, { above: usage.text && note(usage.text) });
}

function linesCards(profile, object) {
  const lines = siteColumn("Line", (row) => row, "code");
  return [tableCard("Accessed at", [lines,
    textColumn("Function", (row) => row.file && row.function, "code.dim.spare"),
    numberColumn("Of it", (row) => ratio(row.cost, object.cost), percent),
    numberColumn(profile.traits.heading, (row) => row.cost, (value) => cost(profile, value)),
    dramColumn(profile), textColumn("Members", (row) => row.fields.join(", ")),
  ], object.lines, { rows: 10, leftOut: object.lines_left_out }),
  servedCards(profile, " by line", lines, object.lines)];
}

function mapCard(profile, { map }) {
  if (!map.shown) return null;
  const datasets = inLevelOrder(Object.keys(map.series).sort()).map((name, index) => {
    const shade = colour({ read: "--series-0", write: "--series-5" }[name] || levelColour(name));
    return {
      label: levelName(name), data: map.series[name].map(([x, y]) => ({ x, y })),
      pointRadius: map.shown > 500 ? 2 : 3, pointStyle: POINT_SHAPES[index],
      backgroundColor: shade, borderColor: shade, clip: false,
    };
  });
  const describe = ({ dataset, parsed }) =>
    `${dataset.label} at byte ${exact(parsed.y)}, ${time(profile, parsed.x)}`;
  const text = "Each mark is a sample, at its offset in its block. " +
    (map.shown < map.placed ? `These are ${exact(map.shown)} of ${exact(map.placed)}.` : "");
  return card("Accesses by offset and time", note(text),
    chart(text, {
      type: "scatter", data: { datasets }, legend: true, tooltip: { label: describe },
      options: { scales: { x: timeAxis(profile), y: bytesAxis("offset", map.bytes) } },
    }));
}

function sideColumn(head, which) {
  const data = ({ object, field }) => (field ? `${object}.${field}` : object);
  const threads = (side) => side.threads.map(({ name, tid }) => `${name} (${tid})`).join(", ");
  return {
    head, kind: "prose",
    text: ({ sides }) => [data, threads, ({ site }) => place(site)].map((of) => of(sides[which])),
    show: ({ sides: { [which]: side } }) => [side.writes ? "writes " : "reads ",
      el("code", data(side)), " in ", el("code", side.site.function), " ",
      side.site.file && el("span.dim", place(side.site)), el("br"),
      el("span.dim", `byte ${side.byte_in_line} of the line; ${threads(side)}`)],
  };
}

function sharingCard(object) {
  const { contention } = object;
  return contention && tableCard(object.sharing === "false" ? "False sharing" : "True sharing", [
    numberColumn("Samples", (row) => row.samples, count), sideColumn("One side", 0),
    sideColumn("Other", 1),
  ], contention.conflicts, {
    above: note(contention.between === "processes" ? "Processes" : "Threads",
      ` contend for ${plural(contention.cache_lines, "cache line")}, in `,
      `${percent(ratio(contention.cost, object.cost))} of its cost`,
      contention.evidence === "hitm" ? ", by HITM." : ".",
      contention.on_one_cpu && " They mostly took turns on one CPU, where it costs little."),
  });
}

function objectView(profile, object) {
  const step = (by, text) => {
    const other = profile.objects[profile.objects.indexOf(object) + by];
    return other && el("a", { href: objectAddress(profile, other.index) }, text);
  };
  const pair = (...cards) => cards.some(Boolean) && el("div.pair", cards);
  return [
    el("div.row.steps", el("a", { href: `#${profile.role}/${profile.tab}` }, "← Back"),
      step(-1, "‹ Previous"), step(1, "Next ›")),
    summaryCard(profile, object), typesCard(profile, object), sharingCard(object),
    nodesCard(object),
    profile.leaks && leakStacksCard(profile, object),
    object.map ? [pair(layoutCard(profile, object), mapCard(profile, object)), usageCard(object),
      sourceCard(object), linesCards(profile, object), stackCards(profile, object)]
      : note("This object's details are left out to keep the page small. ",
        el("code", "glheap report --object"), " prints them."),
    missCards(profile, object),
  ];
}
