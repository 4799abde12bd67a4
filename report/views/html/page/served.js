/* exported servedView, servedCards */
/* global note, tableCard, objectColumn, textColumn, numberColumn, inLevelOrder, levelName */
/* global count, exact, percent, ratio, sum */
/* Which level served the accesses of objects and lines, and how long they took. */
"use strict";

/* `of(row)` is an object with a number for each level. */
function levelColumns(rows, of, column) {
  return inLevelOrder(rows.flatMap((row) => Object.keys(of(row))))
    .map((key) => column(levelName(key), (row) => of(row)[key] || 0));
}

function partColumns(rows, of) {
  return levelColumns(rows, of, (head, key) =>
    numberColumn(head, (row) => ratio(key(row), sum(of(row))), percent));
}

function hardwareCards(suffix, nameColumn, all) {
  const loads = all.filter((row) => row.latency);
  const stores = all.filter((row) => sum(row.store_levels) > 0);
  const ofLoads = (member) => (row) => ratio(row[member], sum(row.levels));
  const overall = [
    numberColumn("Mean", (row) => row.latency.mean, exact),
    numberColumn("p95", (row) => row.latency.p95, exact),
  ];
  return [
    tableCard(`Loads${suffix}`, [nameColumn,
      numberColumn("Share", (row) => row.share, percent),
      numberColumn("Samples", (row) => row.reads, count, "spare"),
      ...partColumns(loads, (row) => row.levels),
      numberColumn("TLB miss", ofLoads("tlb_misses"), percent, "spare"),
      numberColumn("HITM", ofLoads("hitm"), percent, "spare"),
    ], loads, { rows: 15, sort: "Share", above: note("The part that each level served.") }),
    tableCard(`Latency${suffix}`, [nameColumn, ...overall,
      ...levelColumns(loads, (row) => row.latency.by_level,
        (head, key) => numberColumn(head, key, exact)),
    ], loads, { rows: 15, above: note("Cycles a load: of all, and the mean at each level.") }),
    tableCard(`Stores${suffix}`, [nameColumn, numberColumn("Samples", (row) => row.writes, count),
      ...partColumns(stores, (row) => row.store_levels),
    ], stores, { rows: 15, sort: "Samples", above: note("Stores have no latency, and no share.") }),
  ];
}

function simulatedCard(suffix, nameColumn, all) {
  const rows = all.filter((row) => sum(row.levels) > 0);
  return tableCard(`Accesses${suffix}`, [nameColumn,
    numberColumn("Reads", (row) => sum(row.levels) - sum(row.store_levels), count, "spare"),
    numberColumn("Writes", (row) => sum(row.store_levels), count, "spare"),
    ...levelColumns(rows, (row) => row.levels, (head, key) => numberColumn(head, key, count)),
    numberColumn("TLB misses", (row) => row.tlb_misses, count, "spare"),
    numberColumn("L1 miss rate", (row) => 1 - row.levels.l1 / sum(row.levels), percent),
  ], rows, { rows: 15 });
}

function servedCards({ traits }, suffix, nameColumn, rows) {
  return traits.has_levels &&
    (traits.is_hardware ? hardwareCards : simulatedCard)(suffix, nameColumn, rows);
}

function servedView(profile) {
  return [servedCards(profile, " by object", objectColumn(profile), profile.objects),
    servedCards(profile, " by line", textColumn("Line", (row) => row.name), profile.by.line)];
}
