/* exported overviewView, findingCard, warningsCard */
/* global el, card, note, prose, objectLink, Table, levelBar, levelLegend, dramFraction */
/* global dramText, size, count, exact, percent, cost, costHead, place */
/* What the page opens on: warnings, findings and the table of objects. */
"use strict";

function findingCard(profile, finding, isOpen) {
  return el("details.finding", { open: isOpen && "" },
    el("summary", el("strong", finding.title), " ", el("span.dim.code", place(finding.site)),
      el("span.at-stake", el("strong", percent(finding.share)), ` of ${finding.share_of}`)),
    el("p", objectLink(profile, finding.object_index, finding.object), ": ",
      prose(finding.evidence)),
    el("p", el("strong", "Change: "), prose(finding.change)),
    finding.command && el("p", el("strong", "To confirm: "), el("code", finding.command)));
}

/* Only the first starts open, so that the objects are on the first screen too. */
function findingsCard(profile) {
  const findings = profile.findings.map((one, index) => findingCard(profile, one, index === 0));
  return card("Findings", findings.length ? findings
    : note("None: no costly object shows a fault that glheap knows."));
}

function warningsCard(profile) {
  const grave = profile.warnings.filter((warning) => !warning.is_note);
  return grave.length > 0 && el("section.card.warning", { "aria-label": "Warnings" },
    grave.map((warning) => el("p", el("strong", "Warning: "), prose(warning.text))));
}

function notesCard(profile) {
  const notes = [
    `A share is a part of ${profile.measure}.`,
    profile.model,
    profile.why_not && `No better source was used: ${profile.why_not}.`,
    ...profile.warnings.filter((warning) => warning.is_note).map((warning) => warning.text),
  ];
  return card("About these figures", notes.filter(Boolean).map((text) => note(prose(text))));
}

function nameCell(profile, object) {
  return [objectLink(profile, object.index), " ",
    object.sharing && el("span.badge.warning", object.sharing.kind, " sharing")];
}

/* A column in which no cell is filled is left out. */
function isFilled(value) {
  return value !== "" && value !== -1;
}

function objectColumns(profile) {
  const longest = profile.objects.length && profile.objects[0].share || 1;
  const text = (head, kind, key) => ({
    head, kind, key, alphabetic: true, show: (row) => el("bdi", { title: key(row) }, key(row)),
  });
  const number = (head, kind, key, format) =>
    ({ head, kind: `number.${kind}`, key, show: (row) => key(row) > 0 && format(key(row)) });
  return [
    { ...text("Object", "cut", (row) => row.name), show: (row) => nameCell(profile, row) },
    {
      head: "Share", kind: "number", key: (row) => row.share,
      show: (row) => el("span", { title: row.margin > 0 && `± ${percent(row.margin)}` },
        percent(row.share)),
    },
    { head: "By level", kind: "bars", show: (row) => levelBar(profile, row, row.share / longest) },
    number(costHead(profile), "spare", (row) => row.cost, (value) => cost(profile, value)),
    {
      head: profile.source === "timer" ? "In DRAM" : "From DRAM", kind: "number.spare",
      key: dramFraction, show: (row) => dramText(profile, row),
    },
    number("Size", "spare", (row) => row.size, size),
    number("Allocations", "extra", (row) => row.allocations, count),
    text("Kind", "dim.extra", (row) => (row.kind === "other" ? "" : row.kind)),
    text("Type", "code.cut.short", (row) => row.type || ""),
    text("Site", "code.cut.short.tail.dim", (row) => place(row.site)),
  ].filter(({ key }, index) => index < 3 || profile.objects.some((row) => isFilled(key(row))));
}

function matching(profile, search) {
  const words = search.toLowerCase().split(/\s+/);
  return profile.objects.filter(({ name, type, kind, site }) => {
    const text = [name, type, kind, place(site), site && site.function].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

function objectsCard(profile) {
  const state = profile.table = profile.table || { search: "", column: 1, descending: true };
  const table = new Table(objectColumns(profile), matching(profile, state.search), state);
  const search = el("input", {
    id: "search", type: "search", value: state.search, "aria-label": "Search the objects",
    placeholder: "Search name, type or site",
    oninput: () => {
      state.search = search.value;
      table.show(matching(profile, state.search));
    },
    onkeydown: (event) => {
      const first = table.body.querySelector("a");
      if (!first || !["ArrowDown", "Enter"].includes(event.key)) return;
      first.focus();
      event.preventDefault();
    },
  });
  const { count: more, share } = profile.left_out;
  return el("section.card", { id: "objects", "aria-label": "Objects" },
    el("div.row", el("h2", "Objects"), levelLegend(profile), search), table.element,
    more > 0 && note(`${exact(more)} more objects, with ${percent(share)} of the cost, are left `,
      "out to keep the page small. ", el("code", "glheap export --format=csv"), " lists them."));
}

function overviewView(profile) {
  return [warningsCard(profile), findingsCard(profile), objectsCard(profile), notesCard(profile)];
}
