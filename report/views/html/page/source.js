/* exported sourceCard */
/* global el, card, note, prose, heat, percent, exact */
/* The lines that touch an object, among their neighbours. */
"use strict";

function sourceRow(row) {
  return el(row.share > 0 ? "tr.hot" : "tr",
    heat(el("td.number", row.share > 0 && percent(row.share)), row.share),
    el("td.number.dim", row.line > 0 && `${row.line}`),
    el("td.text", row.text === null ? el("span.dim", row.function) : row.text),
    el("td.dim.cut", { title: row.fields }, row.is_site && el("span.badge", "site"), " ",
      row.fields));
}

function sourceFile({ file, problem, rows }) {
  const isAfterGap = (row, index) => index > 0 && row.text !== null &&
    row.line > rows[index - 1].line + 1;
  return el("div.file",
    el("h3.code", { title: file }, file ? file.split("/").pop() : "Code with no line numbers"),
    problem && el("p.warning", prose(problem)),
    el("div.scroll", el("table.source", el("tbody", rows.map((row, index) => [
      isAfterGap(row, index) && el("tr.boundary", el("td", { colspan: 4 })), sourceRow(row),
    ])))));
}

function sourceCard({ detail: { source } }) {
  return source.files.length > 0 && card("Source",
    note("Each line's share of this object, and the members that it touches."),
    source.files.map(sourceFile),
    source.left_out > 0 && note(`${exact(source.left_out)} cheaper lines are left out. `,
      el("code", "glheap annotate"), " prints them all."));
}
