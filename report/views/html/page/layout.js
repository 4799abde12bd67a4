/* exported layoutCard, heat */
/* global el, styled, note, bar, tableCard, textColumn, numberColumn */
/* global exact, percent, cost, sum */
/* An element's members with their cost, holes and cache lines. */
"use strict";

const MOST_STRIPS = 16;

function heat(element, fraction) {
  const strength = fraction > 0 ? 0.12 + 0.68 * fraction : 0;
  return styled(element, { backgroundColor: `rgb(var(--heat) / ${strength})` });
}

function isGap(row) {
  return row.kind === "hole" || row.kind === "padding";
}

function rowName(row) {
  if (isGap(row)) return row.kind;
  return row.bits ? `${row.name}:${row.bits}` : row.name || "(unnamed)";
}

/* The part of each member that lies in one cache line, to scale. */
function lineStrip(rows, start, lineBytes) {
  const within = rows.filter((row) => (row.kind === "member" || isGap(row)) &&
    row.offset < start + lineBytes && row.offset + row.bytes > start);
  return el("div.strip", within.map((row) => {
    const from = Math.max(row.offset, start);
    const to = Math.min(row.offset + row.bytes, start + lineBytes);
    const box = el(isGap(row) ? "span.hole" : "span", row.name,
      { title: `${rowName(row)}: ${row.bytes} bytes at ${row.offset}` });
    return styled(heat(box, row.share), {
      left: `${100 * (from - start) / lineBytes}%`, width: `${100 * (to - from) / lineBytes}%`,
    });
  }));
}

function layoutColumns(profile, object) {
  const names = textColumn("Member", rowName, "code.short");
  const indented = (row) => styled(names.show(row), { paddingLeft: `${16 * row.depth}px` });
  const number = (head, member) =>
    ({ head, kind: "number", key: (row) => row[member], show: (row) => `${row[member]}` });
  return [number("Offset", "offset"), number("Bytes", "bytes"), { ...names, show: indented },
    textColumn("Type", (row) => row.type, "code.short.dim.spare"),
    numberColumn(profile.traits.heading, (row) => row.share * object.cost,
      (value) => cost(profile, value), "extra"),
    numberColumn("Share", (row) => row.share, percent),
    {
      head: "", kind: "bars.short.spare",
      show: (row) => row.share > 0 &&
        bar([{ fraction: row.share, colour: "--level-dram" }], percent(row.share)),
    }];
}

function layoutCard(profile, object) {
  const { type, type_bytes: bytes, layout } = object;
  if (!layout) return null;
  const lineBytes = profile.line_bytes;
  const lines = Math.ceil(bytes / lineBytes);
  const lineOf = (row) => (row ? Math.floor(row.offset / lineBytes) : 0);
  const boundary = (row, before) => lineOf(row) > lineOf(before) && el("tr.boundary",
    el("td", { colspan: 7 }, `cache line ${lineOf(row)}, from byte ${lineOf(row) * lineBytes}`));
  const unplaced = sum(object.fields.map(({ offset, share }) => (offset === null ? share : 0)));
  return tableCard("Layout", layoutColumns(profile, object), layout.rows, {
    between: boundary, rowKind: (row) => (isGap(row) ? "dim" : row.share >= 0.1 ? "hot" : ""),
    above: [
      note(el("code", type), ` takes ${exact(bytes)} bytes`,
        lines > 1 && ` in ${lines} cache lines`,
        ". Shares are of this object. The member that is touched first pays for its whole line."),
      lines <= MOST_STRIPS && el("div", { "aria-hidden": "true" },
        Array.from({ length: lines }, (_, line) =>
          lineStrip(layout.rows, line * lineBytes, lineBytes)))],
    below: [
      layout.left_out > 0 && note(`${exact(layout.left_out)} members with no cost are left out.`),
      unplaced > 0 && note(`${percent(unplaced)} is at offsets that are unknown or padding.`)],
  });
}
