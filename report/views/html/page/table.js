/* exported Table */
/* global el, exact */
/* A table that sorts and filters, and draws only as many rows as have been asked for. */
"use strict";

const ROWS_AT_ONCE = 50;

/* A column has `head`, `show(row)` and maybe `kind` (classes) and `key(row)` to sort by, which
 * is a number unless the column is `alphabetic`.
 * `state` keeps the order and the length, for a table that is drawn again. */
class Table {
  constructor(columns, rows, state = {}) {
    this.columns = columns;
    this.rows = rows;
    this.state = Object.assign(state, { limit: state.limit || ROWS_AT_ONCE });
    this.heads = columns.map((column, index) => el(`th.${column.kind || ""}`, { scope: "col" },
      column.key ? el("button", { type: "button", onclick: () => this.sortBy(index) }, column.head)
        : column.head));
    this.body = el("tbody", { onclick: Table.follow, onkeydown: Table.move });
    this.more = el("button", { type: "button", onclick: () => this.lengthen() });
    this.none = el("p.dim", "Nothing matches.");
    this.element = el("div.scroll",
      el("table.sortable", el("thead", el("tr", this.heads)), this.body), this.none, this.more);
    this.draw();
  }

  show(rows) {
    this.rows = rows;
    this.draw();
  }

  sortBy(index) {
    const numeric = !this.columns[index].alphabetic;
    this.state.descending = this.state.column === index ? !this.state.descending : numeric;
    this.state.column = index;
    this.draw();
  }

  sorted() {
    const column = this.columns[this.state.column];
    if (!column) return this.rows;
    const collator = new Intl.Collator("en", { numeric: true });
    const order = column.alphabetic ? collator.compare : (a, b) => a - b;
    const sign = this.state.descending ? -1 : 1;
    return [...this.rows].sort((a, b) => sign * order(column.key(a), column.key(b)));
  }

  lengthen() {
    const first = this.state.limit;
    this.state.limit *= 4;
    this.draw();
    const link = this.body.rows[first].querySelector("a");
    if (link) link.focus();
  }

  draw() {
    const { column, descending, limit } = this.state;
    this.heads.forEach((head) => head.removeAttribute("aria-sort"));
    if (this.heads[column]) {
      this.heads[column].setAttribute("aria-sort", descending ? "descending" : "ascending");
    }
    this.body.replaceChildren(...this.sorted().slice(0, limit).map((row) =>
      el("tr", this.columns.map(({ kind, show }) => el(`td.${kind || ""}`, show(row))))));
    this.none.hidden = this.rows.length > 0;
    this.more.hidden = this.rows.length <= limit;
    this.more.textContent = `Show more (${exact(this.rows.length - limit)} left)`;
  }

  /* A click anywhere on a row follows its link, unless it ends a selection of text. */
  static follow(event) {
    const link = event.target.closest("tr").querySelector("a");
    if (link && !event.target.closest("a") && getSelection().isCollapsed) link.click();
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
