/* exported missesView, missCards */
/* global card, note, tableCard, objectColumn, textColumn, siteColumn, numberColumn, setsCards */
/* global chart, colour, axis, levelColour, levelName, size, count, exact, percent, ratio, sum */
/* A simulation's caches, why objects miss them, and which object evicts which. */
"use strict";

const CACHE_LEVELS = ["l1", "l2", "l3"];

/* Of accesses by the level that served them, those that got as far as the one with this number. */
function reaching(levels, first) {
  return sum([...CACHE_LEVELS, "dram"].slice(first).map((level) => levels[level]));
}

function cachesCard({ caches, total }) {
  const reached = (first) => reaching(total.reads, first) + reaching(total.writes, first);
  const rows = [...CACHE_LEVELS.map((name, at) => [name, reached(at), reached(at + 1)]),
    ["tlb", reached(0), total.tlb_misses], ["i1", total.instructions, total.i1_misses]]
    .map(([name, accesses, misses]) => ({ ...caches[name], name, accesses, misses }));
  return tableCard("Simulated caches", [textColumn("Cache", (row) => levelName(row.name), ""),
    numberColumn("Size", (row) => row.bytes, size),
    numberColumn("Ways", (row) => row.ways, exact, "spare"),
    numberColumn("Line", (row) => row.line_bytes, size, "spare"),
    numberColumn("Accesses", (row) => row.accesses, exact),
    numberColumn("Misses", (row) => row.misses, exact),
    numberColumn("Rate", (row) => ratio(row.misses, row.accesses), percent),
  ], rows.filter((row) => row.accesses >= 0));
}

function causeColumns(causes) {
  const part = (head, cause) =>
    numberColumn(head, (row) => ratio(causes(row)[cause], sum(causes(row))), percent);
  return [numberColumn("Misses", (row) => sum(causes(row)), count), part("Cold", "cold"),
    part("Capacity", "capacity"), part("Conflict", "conflict")];
}

/* A deeper level that only sees first touches tells nothing new. */
function causesCard(profile, misses) {
  const rows = misses.flatMap((one) => CACHE_LEVELS.map((level) => ({ ...one, level })))
    .filter((row) => row.level === "l1" || sum(row[row.level]) > row[row.level].cold);
  return tableCard("Why objects miss", [objectColumn(profile, (row) => row.object),
    textColumn("Level", (row) => levelName(row.level), ""),
    ...causeColumns((row) => row[row.level]),
    numberColumn("Line used",
      (row) => row.level === "l1" && ratio(row.used_bytes, row.fetched_bytes), percent, "spare"),
  ], rows, {
    rows: 15,
    below: note("Cold: the line's first use. Capacity: a fully associative cache would miss too, ",
      "so block the loop or shrink the data. Conflict: it would hit, so pad the data."),
  });
}

function evictionsCard(profile, rows) {
  return tableCard("Which object evicts which", [objectColumn(profile, (row) => row.by),
    objectColumn(profile, (row) => row.victim, "Evicts"),
    textColumn("From", (row) => levelName(row.level), ""),
    numberColumn("Lines", (row) => row.lines, count),
    numberColumn("Of the level's", (row) => row.share, percent, "spare"),
  ], rows, { rows: 15, leftOut: profile.simulation.evictions_left_out });
}

function timelineCard({ timeline }) {
  const datasets = CACHE_LEVELS.map((level, at) => ({
    label: levelName(level), borderColor: colour(levelColour(level)), borderDash: [6, 3 * at],
    pointRadius: 0,
    data: timeline.map((levels, stretch) =>
      ({ x: stretch / timeline.length, y: ratio(reaching(levels, at + 1), sum(levels)) })),
  }));
  const title = "Misses per access over the run";
  return timeline.length > 1 && card(title, chart(title, {
    type: "line", data: { datasets }, legend: true,
    options: { scales: { x: axis("of the accesses", percent), y: axis("", percent, { min: 0 }) } },
  }));
}

/* The explanation of one object's misses, if there is one. */
function missCards(profile, { index }) {
  const { misses, miss_sites: sites, evictions } = profile.simulation || {};
  const isOwn = (row) => row.object.index === index;
  return misses && [causesCard(profile, misses.filter(isOwn)),
    tableCard("Where it misses L1", [siteColumn("Instruction at", (row) => row.site, "code"),
      ...causeColumns((row) => row.l1)], sites.filter(isOwn), { rows: 10 }),
    evictionsCard(profile, evictions.filter(({ by, victim }) =>
      by.index === index || victim.index === index))];
}

function missesView(profile) {
  const { simulation } = profile;
  return [
    simulation.misses &&
      [causesCard(profile, simulation.misses), evictionsCard(profile, simulation.evictions)],
    setsCards(profile), simulation.timeline && timelineCard(simulation), cachesCard(simulation),
  ];
}
