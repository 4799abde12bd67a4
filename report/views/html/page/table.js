/* exported tableCard */
/* global el, note, exact, remembered */
/* A table that sorts and searches, and draws only as many rows as have been asked for. */
"use strict";

const ROWS_AT_ONCE = 50;

/* A column has `head`, `show(row)`, and maybe `kind` (classes), `key(row)` to sort by and
 * `text(row)` to search in. The options are:
 *   sort      the head of the column that it starts sorted by, largest first
 *   rows      how many to show at first
 *   rowKind   a row's class
 *   between   what to put before a row, while the rows are all there and in their own order */
class Table {
  constructor(title, columns, rows, options) {
    Object.assign(this, { columns, rows, options });
    this.state = remembered(`table ${title}`,
      { search: "", sort: options.sort, descending: true, limit: options.rows || ROWS_AT_ONCE });
    this.heads = columns.map((column) => el(`th.${column.kind || ""}`, { scope: "col" },
      column.key ? el("button", { type: "button", onclick: () => this.sortBy(column) }, column.head)
        : column.head));
    this.body = el("tbody", { onclick: Table.follow, onkeydown: Table.move });
    this.more = el("button", { type: "button", onclick: () => this.lengthen() });
    this.none = el("p.dim", "Nothing matches.");
    this.search = el("input", {
      type: "search", value: this.state.search, placeholder: "Search",
      "aria-label": `Search: ${title}`, onkeydown: (event) => this.leaveSearch(event),
      oninput: () => this.draw({ search: this.search.value }),
    });
    this.element = el("div.scroll",
      el("table.sortable", el("thead", el("tr", this.heads)), this.body), this.none, this.more);
    this.draw({});
  }

  sortBy({ head, text }) {
    const { sort, descending } = this.state;
    this.draw({ sort: head, descending: sort === head ? !descending : !text });
  }

  lengthen() {
    const first = this.state.limit;
    this.draw({ limit: 4 * first });
    const link = this.body.rows[first].querySelector("a");
    if (link) link.focus();
  }

  leaveSearch(event) {
    const first = this.body.querySelector("a");
    if (!first || !["ArrowDown", "Enter"].includes(event.key)) return;
    first.focus();
    event.preventDefault();
  }

  matching() {
    const words = this.state.search.toLowerCase().split(/\s+/).filter(Boolean);
    const textOf = (row) => this.columns.map(({ text }) => (text ? text(row) : "")).join(" ");
    return this.rows.filter((row) => {
      const text = words.length ? textOf(row).toLowerCase() : "";
      return words.every((word) => text.includes(word));
    });
  }

  sort(rows, column) {
    const collator = new Intl.Collator("en", { numeric: true });
    const order = column.text ? collator.compare : (a, b) => a - b;
    const sign = this.state.descending ? -1 : 1;
    rows.sort((a, b) => sign * order(column.key(a), column.key(b)));
  }

  draw(change) {
    const { sort, descending, limit, search } = Object.assign(this.state, change);
    const { rowKind = () => "", between } = this.options;
    const rows = this.matching();
    const sorted = this.columns.findIndex(({ head, key }) => key && head === sort);
    this.heads.forEach((head) => head.removeAttribute("aria-sort"));
    if (sorted >= 0) {
      this.heads[sorted].setAttribute("aria-sort", descending ? "descending" : "ascending");
      this.sort(rows, this.columns[sorted]);
    }
    this.body.replaceChildren(...rows.slice(0, limit).flatMap((row, index) => [
      between && sorted < 0 && !search && between(row, rows[index - 1]),
      el(`tr.${rowKind(row)}`,
        this.columns.map(({ kind, show }) => el(`td.${kind || ""}`, show(row)))),
    ]).filter(Boolean));
    this.none.hidden = rows.length > 0 || !search;
    this.more.hidden = rows.length <= limit;
    this.more.textContent = `Show more (${exact(rows.length - limit)} left)`;
  }

  /* A click anywhere on a row follows its link, unless it ends a selection of text. */
  static follow(event) {
    const link = event.target.closest("tr").querySelector("a");
    if (link && !event.target.closest("a, details") && getSelection().isCollapsed) link.click();
  }

  static move(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const links = [...event.currentTarget.querySelectorAll("a")];
    const next = links[links.indexOf(event.target) + step];
    if (!next) return;
    next.focus();
    event.preventDefault();
  }
}

/* Null with no rows. A column with `isFilled(row)` is left out unless that holds for some row.
 * Besides Table's options: `legend` goes by the title, `above` and `below` round the table, and
 * `leftOut` counts the rows that the page lacks. */
function tableCard(title, columns, rows, options = {}) {
  if (!rows.length) return null;
  const filled = columns.filter((one) => one && (!one.isFilled || rows.some(one.isFilled)));
  const table = new Table(title, filled, rows, options);
  return el("section.card", { "aria-label": title },
    el("div.row", el("h2", title), options.legend, table.search), options.above, table.element,
    options.below,
    options.leftOut > 0 && note(`${exact(options.leftOut)} lesser ones are left out. `,
      el("code", "glheap report --top=all"), " lists them."));
}
