/* exported leaksView, leakedBytes, leakFigures, leakStacksCard */
/* global el, card, note, figureList, tableCard, objectColumn, siteColumn, numberColumn */
/* global textColumn, stackColumn, size, exact, plural, sum */
/* What the leak scan found. */
"use strict";

const LEAK_KINDS = [["lost", "Lost"], ["indirectly_lost", "Indirectly lost"],
  ["possibly_lost", "Possibly lost"], ["reachable", "Still reachable"]];

function leakedBytes(row) {
  return (row.lost_bytes || 0) + (row.indirectly_lost_bytes || 0);
}

function leakedBlocks(row) {
  return row.lost_blocks + row.indirectly_lost_blocks;
}

function leakFigure(row, kind, name) {
  const bytes = row[`${kind}_bytes`];
  return [name, [size(bytes),
    el("small.dim", ` ${plural(bytes, "byte")} in ${plural(row[`${kind}_blocks`], "block")}`)]];
}

/* Those of an object's that are not 0. */
function leakFigures(object) {
  return LEAK_KINDS.filter(([kind]) => object[`${kind}_blocks`] > 0)
    .map(([kind, name]) => leakFigure(object, kind, name));
}

function kindColumns(kinds) {
  return kinds.map(([kind, head]) => numberColumn(head, (row) => row[`${kind}_bytes`], size));
}

/* Of all objects, or of one. */
function leakStacksCard(profile, object) {
  const { stacks, stack_count: all } = profile.leaks;
  const of = (index) => stacks.filter((stack) => stack.object_index === index);
  const rows = object ? of(object.index) : stacks;
  return tableCard("Leaked from", [
    !object && objectColumn(profile, (row) => ({ index: row.object_index, name: row.object })),
    stackColumn((stack) => of(stack.object_index), rows[0]),
    ...kindColumns(LEAK_KINDS.slice(0, 1)),
    numberColumn("Which hold", (row) => row.held_bytes, size),
    ...kindColumns(LEAK_KINDS.slice(1, 3)),
  ], rows, { rows: 20, leftOut: !object && all - rows.length });
}

function verdict({ heap, leaks }) {
  if (!("lost_bytes" in heap)) return "No process was scanned.";
  const scope = leaks.complete ? "" : ", in the processes that were scanned";
  return leakedBlocks(heap) > 0
    ? `${size(leakedBytes(heap))} leaked in ${plural(leakedBlocks(heap), "block")}${scope}.`
    : `Scanned, and no block is lost${scope}.`;
}

function leaksView(profile) {
  const { heap, leaks } = profile;
  const blocks = (row) => sum(LEAK_KINDS.map(([kind]) => row[`${kind}_blocks`]));
  return [
    card("Leaks at exit", el("p", el("strong.stake", verdict(profile))),
      leaks.unscanned.map(({ text }) => el("p.warning", `${text}.`)),
      "lost_bytes" in heap && [figureList([
        ...LEAK_KINDS.map(([kind, name]) => leakFigure(heap, kind, name)),
        leaks.suppressed_blocks > 0 && leakFigure(leaks, "suppressed", "Suppressed"),
      ]), note("Only lost blocks lead to an indirectly lost one, so mend those first.")]),
    tableCard("Blocks left at exit", [objectColumn(profile),
      siteColumn("Site", (row) => row.site, "code.dim.spare"),
      numberColumn("Leaked", leakedBytes, size), ...kindColumns(LEAK_KINDS),
      numberColumn("Blocks", blocks, exact, "spare"),
    ], profile.objects.filter((row) => blocks(row) > 0), { rows: 20, sort: "Leaked" }),
    leakStacksCard(profile),
    tableCard("Suppressions", [textColumn("Pattern", (row) => row.pattern),
      numberColumn("Bytes", (row) => row.bytes, exact),
      numberColumn("Blocks", (row) => row.blocks, exact),
    ], leaks.suppressions, { rows: 10, sort: "Bytes", leftOut: leaks.suppressions_left_out }),
  ];
}
