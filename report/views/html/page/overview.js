/* exported overviewView, findingCard, warningsCard */
/* global el, card, note, prose, figureList, objectLink, tableCard, objectColumn, costColumns */
/* global textColumn, siteColumn, numberColumn, dramColumn, levelBar, levelLegend, leakedBytes */
/* global numaCard, size, count, exact, seconds, percent, cost, place, sum, fitted */
/* What the page opens on: warnings, findings, the table of objects, and the run. */
"use strict";

function findingCard(profile, finding, isOpen) {
  return el("details.finding", { open: isOpen && "" },
    el("summary", el("strong", finding.title), " ", el("span.dim.code", place(finding.site)),
      el("span.at-stake", el("strong", percent(finding.share)), ` of ${finding.share_of}`)),
    el("p", objectLink(profile, finding.object_index, finding.object), ": ",
      prose(finding.evidence)),
    el("p", el("strong", "Change: "), prose(finding.change)),
    finding.command && el("p", el("strong", "To confirm: "), el("code", finding.command)),
    finding.whatif && el("p", el("strong", "To predict the gain: "), el("code", finding.whatif)));
}

/* Only the first starts open, so that the objects are on the first screen too. */
function findingsCard(profile) {
  const findings = profile.findings.map((one, index) => findingCard(profile, one, index === 0));
  return card("Findings", findings.length ? findings : note(prose(profile.no_findings)));
}

function warningsCard(profile) {
  const grave = profile.warnings.filter((warning) => !warning.note);
  return grave.length > 0 && el("section.card.warning", { "aria-label": "Warnings" },
    grave.map((warning) => el("p", el("strong", "Warning: "), prose(warning.text))));
}

function badges(object) {
  const texts = [object.sharing !== "none" && `${object.sharing} sharing`,
    leakedBytes(object) > 0 && "leaks"];
  return texts.filter(Boolean).map((text) => [" ", el("span.badge.warning", text)]);
}

function objectsCard(profile) {
  const longest = Math.max(...profile.objects.map((object) => object.share)) || 1;
  const names = objectColumn(profile);
  const [shares, costs] = costColumns(profile);
  const listed = sum(profile.objects.map((object) => object.share));
  return tableCard("Objects", [
    { ...names, show: (row) => [names.show(row), badges(row)] }, shares,
    { head: "By level", kind: "bars.spare", show: (row) => levelBar(row, row.share / longest) },
    costs, dramColumn(profile),
    numberColumn("Size", (row) => row.size, size, "spare"),
    numberColumn("Blocks", (row) => row.allocations, count, "extra"),
    textColumn("Kind", (row) => row.kind !== "other" && row.kind, "dim.extra"),
    {
      ...textColumn("Type", (row) => row.type !== "unknown" && row.type, "code.short.spare"),
      show: (row) => row.type && row.type !== "unknown" &&
        Object.assign(fitted(row.short_type || row.type), { title: row.type }),
    },
    siteColumn("Site", (row) => row.site, "code.dim.short"),
  ], profile.objects, {
    sort: "Share", legend: levelLegend(profile),
    below: profile.objects_left_out > 0 && note(`${exact(profile.objects_left_out)} more objects, `,
      `with ${percent(profile.cost && Math.max(1 - listed, 0))} of the cost, are left out to keep `,
      "the page small. ", el("code", "glheap export --format=csv"), " lists them."),
  });
}

function imbalanceCard(profile) {
  const costOf = (head, member) =>
    numberColumn(head, (row) => row.imbalance[member], (value) => cost(profile, value));
  const rank = (head, member) => textColumn(head, (row) => `rank ${row.imbalance[member]}`, "dim");
  return tableCard("Imbalance between ranks", [objectColumn(profile),
    numberColumn("Most over mean", (row) => row.imbalance.ratio, (value) => `${value.toFixed(2)}x`),
    costOf("Mean", "mean"), costOf("Most", "most"), rank("Heaviest", "heaviest_rank"),
    costOf("Least", "least"), rank("Lightest", "lightest_rank"),
  ], profile.objects.filter((row) => row.kind !== "other" && row.imbalance), { rows: 10 });
}

function runCard(profile) {
  const { heap, counters } = profile;
  const isTimed = !profile.traits.is_simulated && profile.user_seconds + profile.system_seconds > 0;
  return card("The run", figureList([
    isTimed && ["Wall time", seconds(profile.wall_seconds)],
    isTimed && ["User time", seconds(profile.user_seconds)],
    isTimed && ["In the kernel", [seconds(profile.system_seconds),
      el("small.dim", ` ${percent(profile.kernel_share)} of the CPU time`)]],
    profile.rate_reached >= 1 && ["Sampled at", `${profile.rate_reached.toFixed(0)} Hz`],
    heap.allocations > 0 && ["Heap at its peak", size(heap.peak_bytes)],
    heap.allocations > 0 && ["Allocations", exact(heap.allocations)],
    heap.allocations > 0 && ["Allocated in all", size(heap.bytes)],
    profile.glheap_bytes > 0 && ["glheap's own memory", size(profile.glheap_bytes)],
    ...Object.entries(counters).map(([name, value]) => [name.replace("_", " "), count(value)]),
  ]));
}

function processesCard(profile) {
  const state = (row) => (row.running ? "running" : row.truncated ? "truncated"
    : row.ended ? "ended" : "did not exit");
  return profile.processes.length > 1 && tableCard("Processes", [
    textColumn("Program", (row) => row.program), textColumn("PID", (row) => `${row.pid}`, ""),
    textColumn("Rank", (row) => row.rank !== null && `${row.rank}`, ""),
    textColumn("Host", (row) => row.host, "spare"),
    numberColumn(profile.traits.heading, (row) => row.cost, (value) => cost(profile, value)),
    numberColumn("Heap peak", (row) => row.peak_bytes, size, "spare"),
    textColumn("State", state, ""),
  ], profile.processes, { rows: 10, leftOut: profile.processes_left_out });
}

function missingTotals({ counters_left_out: reasons }) {
  const names = (reason) => Object.keys(reasons).filter((name) => reasons[name] === reason);
  return [...new Set(Object.values(reasons))].map((reason) =>
    `No totals of ${names(reason).join(", ").replace(/_/g, " ")}: ${reason}.`);
}

function notesCard(profile) {
  const ways = Object.entries(profile.addresses).filter(([, samples]) => samples > 0)
    .map(([way, samples]) => `${way.replace(/_/g, " ")} ${exact(samples)}`);
  const notes = [
    `A share is a part of ${profile.measure}.`,
    !profile.exact && "Its margin is in points, at 95% confidence.",
    profile.traits.has_probes && "In DRAM is an estimate of residency, not a miss rate.",
    !profile.exact && ways.length > 0 && `The samples' addresses: ${ways.join(", ")}.`,
    profile.simulation && profile.simulation.limits,
    profile.why_not_better && `No better source was used: ${profile.why_not_better}.`,
    ...missingTotals(profile),
    ...profile.warnings.filter((warning) => warning.note).map((warning) => warning.text),
  ];
  return card("About these figures", notes.filter(Boolean).map((text) => note(prose(text))));
}

function overviewView(profile) {
  return [warningsCard(profile), findingsCard(profile), objectsCard(profile),
    numaCard(profile), imbalanceCard(profile), runCard(profile), processesCard(profile),
    notesCard(profile)];
}
