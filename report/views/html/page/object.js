/* exported objectView */
/* global el, card, note, objectAddress, findingCard, layoutCard, sourceCard */
/* global chart, colour, bytesAxis, timeAxis, levelColour, levelList, levelName, inLevelOrder */
/* global size, count, exact, percent, cost, costHead, time, place */
/* Everything about one object. */
"use strict";

const POINT_SHAPES = ["circle", "triangle", "rect", "rectRot", "crossRot", "star", "cross"];

function figureList(profile, object) {
  const margin = object.margin > 0 ? ` ± ${percent(object.margin)}` : "";
  const figures = [
    ["Share", [percent(object.share), el("small.dim", margin)]],
    [costHead(profile), cost(profile, object.cost)],
    !profile.is_exact && ["Samples", exact(object.samples)],
    object.size > 0 && [object.allocations ? "Peak size" : "Size", size(object.size)],
    object.allocations > 0 && ["Allocations", exact(object.allocations)],
    object.allocations > 1 && ["Mean block", size(object.bytes / object.allocations)],
    object.lost_bytes > 0 && ["Lost", size(object.lost_bytes)],
    object.latency > 0 && ["Mean latency", `${count(object.latency)} cycles`],
    object.tlb_misses > 0 && ["TLB misses", count(object.tlb_misses)],
    object.hitm > 0 && ["HITM", count(object.hitm)],
  ];
  return el("dl.figures", figures.filter(Boolean).map(([name, value]) =>
    el("div", el("dt", name), el("dd", value))));
}

function summaryCard(profile, object) {
  const { site } = object;
  const verb = object.allocations ? "allocated" : "declared";
  const where = site && [` · ${verb} `, site.function && ["in ", el("code", site.function), " "],
    place(site) && ["at ", el("code", { title: site.file }, place(site))]];
  return el("section.card", { "aria-label": "Summary" },
    el("h2.code.name", { id: "name" }, object.name),
    object.kind !== "other" &&
      note(object.kind, object.type && [" · ", el("code", object.type)], where),
    figureList(profile, object), levelList(profile, object),
    profile.findings.filter((finding) => finding.object_index === object.index)
      .map((finding) => findingCard(profile, finding, true)));
}

function usageCard({ detail: { usage } }) {
  return usage && card("How it is used", usage.text && note(usage.text),
    el("table", el("tbody", usage.loops.map((loop) => el("tr",
      el("td.number", percent(loop.share)),
      el("td.code.cut", place(loop.site) || loop.site && loop.site.function),
      el("td.sentence", loop.text))))));
}

function mapCard(profile, { detail: { map } }) {
  if (!map.shown) return null;
  const datasets = inLevelOrder(Object.keys(map.series).sort()).map((name, index) => {
    const shade = colour({ read: "--series-0", write: "--series-5" }[name] || levelColour(name));
    return {
      label: levelName(name), data: map.series[name].map(([x, y]) => ({ x, y })),
      pointRadius: map.shown > 500 ? 2 : 3, pointStyle: POINT_SHAPES[index],
      backgroundColor: shade, borderColor: shade, clip: false,
    };
  });
  const describe = ({ dataset, parsed }) =>
    `${dataset.label} at byte ${exact(parsed.y)}, ${time(profile, parsed.x)}`;
  const text = "Each mark is a sample, at its offset in its block. " +
    (map.shown < map.placed ? `These are ${exact(map.shown)} of ${exact(map.placed)}.` : "");
  return card("Accesses by offset and time", note(text),
    chart(text, {
      type: "scatter", data: { datasets }, legend: true, tooltip: { label: describe },
      options: { scales: { x: timeAxis(profile), y: bytesAxis("offset", map.bytes) } },
    }));
}

function stackCard(title, { stacks, left_out: more }, describe) {
  return stacks.length > 0 && card(title,
    stacks.map((stack, index) => el("details", { open: index === 0 && "" },
      el("summary", describe(stack)),
      el("ol.stack.code", stack.frames.map((frame) => el(frame.is_system ? "li.dim" : "li",
        frame.function, " ", el("span.dim", { title: frame.file }, place(frame))))))),
    more > 0 && note(`${exact(more)} smaller ones are left out.`));
}

function stackCards(object) {
  /* Allocating stacks all start with the same wrappers, so they are named from the site on. */
  const caller = ({ frames }, from) => {
    const start = Math.max(0, frames.findIndex((frame) => from && place(frame) === place(from)));
    const own = frames.slice(start).filter((frame) => !frame.is_system);
    const names = (own.length ? own : frames).slice(0, 2).map((frame) => frame.function);
    return el("span.code", names.join(" ← "));
  };
  const share = (stack) => el("strong", percent(object.cost && stack.cost / object.cost), " ");
  return [
    stackCard("Allocated from", object.detail.allocated, (stack) => [share(stack),
      caller(stack, object.site),
      el("span.dim", ` · ${exact(stack.allocations)} × ${size(stack.bytes / stack.allocations)}`)]),
    stackCard("Accessed from", object.detail.accessed, (stack) => [share(stack), caller(stack)]),
  ];
}

function sharingCard({ sharing }) {
  if (!sharing) return null;
  const side = (one) => el("td.prose", one.writes ? "writes " : "reads ", el("code", one.what),
    " in ", el("code", one.line.function), " ", el("span.dim", place(one.line)),
    el("br"), el("span.dim", `byte ${one.byte} of the line; ${one.threads}`));
  return card(sharing.kind === "false" ? "False sharing" : "True sharing",
    note(`Threads contend for ${exact(sharing.cache_lines)} cache `,
      sharing.cache_lines === 1 ? "line." : "lines."),
    el("div.scroll", el("table",
      el("thead", el("tr", el("th.number", "Samples"), el("th", "One side"), el("th", "Other"))),
      el("tbody", sharing.conflicts.map((conflict) =>
        el("tr", el("td.number", exact(conflict.samples)), conflict.sides.map(side)))))));
}

function objectView(profile, index) {
  const object = profile.objects[index];
  const step = (by, text) => profile.objects[index + by] &&
    el("a", { href: objectAddress(profile, index + by) }, text);
  const pair = (...cards) => cards.some(Boolean) && el("div.pair", cards);
  return [
    el("div.row.steps", el("a", { href: `#${profile.role}/objects` }, "← All objects"),
      step(-1, "‹ Previous"), step(1, "Next ›")),
    summaryCard(profile, object), sharingCard(object),
    object.detail ? [pair(layoutCard(object), mapCard(profile, object)), usageCard(object),
      sourceCard(object), pair(...stackCards(object))]
      : note("This object's details are left out to keep the page small. ",
        el("code", "glheap report --object"), " prints them."),
  ];
}
