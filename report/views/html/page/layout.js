/* exported layoutCard, heat */
/* global el, styled, card, note, bar, exact, percent */
/* An element's members with their cost, holes and cache lines. */
"use strict";

const CACHE_LINE = 64;
const LONGEST_STRIP = 16 * CACHE_LINE;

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
function lineStrip(rows, start) {
  const within = rows.filter((row) => (row.kind === "member" || isGap(row)) &&
    row.offset < start + CACHE_LINE && row.offset + row.bytes > start);
  return el("div.strip", within.map((row) => {
    const from = Math.max(row.offset, start);
    const to = Math.min(row.offset + row.bytes, start + CACHE_LINE);
    const box = el(isGap(row) ? "span.hole" : "span", row.name,
      { title: `${rowName(row)}: ${row.bytes} bytes at ${row.offset}` });
    return styled(heat(box, row.share), {
      left: `${100 * (from - start) / CACHE_LINE}%`, width: `${100 * (to - from) / CACHE_LINE}%`,
    });
  }));
}

function layoutRow(row) {
  if (row.kind === "boundary") {
    return el("tr.boundary", el("td", { colspan: 6 },
      `cache line ${row.offset / CACHE_LINE}, from byte ${row.offset}`));
  }
  const indent = { paddingLeft: `${8 + 16 * row.depth}px` };
  return el(isGap(row) ? "tr.dim" : row.share >= 0.1 ? "tr.hot" : "tr",
    el("td.number", `${row.offset}`), el("td.number", `${row.bytes}`),
    styled(el("td.code.cut.short", { title: row.name }, rowName(row)), indent),
    el("td.code.cut.short.dim.spare", { title: row.type }, row.type),
    el("td.number", row.share > 0 && percent(row.share)),
    el("td.bars.short", row.share > 0 &&
      bar([{ fraction: row.share, colour: "--level-dram" }], percent(row.share))));
}

function layoutCard({ type, detail: { layout } }) {
  if (!layout) return null;
  const { rows, bytes, unplaced } = layout;
  const lines = Math.ceil(bytes / CACHE_LINE);
  const heads = [["Offset", "number"], ["Bytes", "number"], ["Member"],
    ["Type", "spare"], ["Share", "number"], [""]];
  return card("Layout",
    note(el("code", type), ` takes ${exact(bytes)} bytes`, lines > 1 && ` in ${lines} cache lines`,
      ". Shares are of this object."),
    bytes <= LONGEST_STRIP && el("div", { "aria-hidden": "true" },
      Array.from({ length: lines }, (_, line) => lineStrip(rows, line * CACHE_LINE))),
    el("div.scroll.tall", el("table.layout",
      el("thead", el("tr", heads.map(([head, kind = ""]) => el(`th.${kind}`, head)))),
      el("tbody", rows.map(layoutRow)))),
    layout.left_out > 0 && note(`${exact(layout.left_out)} members with no cost are left out.`),
    unplaced > 0.0005 && note(`${percent(unplaced)} is at offsets that are unknown or padding.`));
}
