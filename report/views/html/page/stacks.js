/* exported stackColumn, stackCards */
/* global el, tableCard, numberColumn, size, exact, percent, ratio */
/* Call stacks, each under a title that tells it from the others. */
"use strict";

/* The frames at which a stack parts from each of the others; or else its first of the user's. */
function stackTitle({ frames, system_frames: system }, others) {
  const forks = new Set(others.map((other) =>
    frames.findIndex((frame, depth) => frame !== other.frames[depth])));
  const shown = frames.filter((_, depth) => forks.has(depth));
  const own = frames.slice(system < frames.length ? system : 0);
  return (shown.length ? shown : own.slice(0, 2)).join(" ← ") || "(no call stack)";
}

/* `rivals(stack)` are those that it must be told from. The one that is `open` shows its frames. */
function stackColumn(rivals, open) {
  return {
    head: "Call stack", kind: "sentence", text: (stack) => stack.frames.join(" "),
    show: (stack) => el("details", { open: stack === open && "" },
      el("summary.code", stackTitle(stack, rivals(stack))),
      el("ol.stack.code", stack.frames.map((frame, depth) =>
        el(depth < stack.system_frames ? "li.dim" : "li", frame)))),
  };
}

function stackCards(profile, object) {
  const { stacks, access_stacks: accesses } = object;
  const share = numberColumn("Of its cost", (row) => ratio(row.cost, object.cost), percent);
  const atPeak = numberColumn("At the peak", (row) => row.bytes_at_peak, size);
  const atEnd = numberColumn("At the end", (row) => row.live_bytes, size);
  const ranking = { heap: atPeak, leaks: atEnd }[profile.tab] || (object.cost ? share : atPeak);
  const [first] = [...stacks].sort((a, b) => ranking.key(b) - ranking.key(a));
  return [
    tableCard("Allocated from", [stackColumn(() => stacks, first), share, atPeak, atEnd,
      numberColumn("Blocks", (row) => row.allocations, exact),
      numberColumn("In all", (row) => row.bytes, size, "spare"),
    ], stacks, { sort: ranking.head, leftOut: object.stack_count - stacks.length }),
    tableCard("Accessed from", [stackColumn(() => accesses, accesses[0]), share], accesses,
      { leftOut: object.access_stack_count - accesses.length }),
  ];
}
