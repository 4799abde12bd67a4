/* exported sourceCard */
/* global el, card, note, prose, heat, percent, ratio, sum */
/* The lines that touch an object, among their neighbours. */
"use strict";

function sourceRow(object, path, number, text) {
  const isHere = (site) => site && site.path === path && site.line === number;
  const lines = object.lines.filter(isHere);
  const share = ratio(sum(lines.map((line) => line.cost)), object.cost);
  const fields = [...new Set(lines.flatMap((line) => line.fields))].join(", ");
  return el(share > 0 ? "tr.hot" : "tr", heat(el("td.number", share > 0 && percent(share)), share),
    el("td.number.dim", `${number}`), el("td.text", text),
    el("td.dim.cut", { title: fields }, isHere(object.site) && el("span.badge", "site"), " ",
      fields));
}

function sourceFile(object, path, { problem, text }) {
  const numbers = Object.keys(text).map(Number);
  return el("div.file", el("h3.code", { title: path }, path.split("/").pop()),
    problem && el("p.warning", prose(problem)),
    el("div.scroll", el("table.source", el("tbody", numbers.map((number, index) => [
      number > numbers[index - 1] + 1 && el("tr.boundary", el("td", { colspan: 4 })),
      sourceRow(object, path, number, text[number]),
    ])))));
}

function sourceCard(object) {
  const files = Object.entries(object.source);
  return files.length > 0 && card("Source",
    note("The costliest lines' shares of this object, and the members that they touch."),
    files.map(([path, file]) => sourceFile(object, path, file)));
}
