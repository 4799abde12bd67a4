/* exported numaCard, nodesCard */
/* global el, note, tableCard, objectColumn, textColumn, numberColumn, count, percent, place */
/* Which nodes' threads used which nodes' pages. */
"use strict";

function remoteNote({ remote_share: share }) {
  return note(`${percent(share)} of the cost was in pages of another node.`);
}

function numaCard(profile) {
  const pairs = ({ numa }) => numa.nodes.slice(0, 4)
    .map((pair) => `${pair.cpu_node} → ${pair.page_node} ${percent(pair.share)}`).join(", ");
  return profile.numa && tableCard("NUMA", [objectColumn(profile),
    {
      head: "Remote", kind: "number", key: (row) => row.numa.remote_share,
      show: (row) => percent(row.numa.remote_share),
    },
    numberColumn("Samples", (row) => row.numa.samples, count, "spare"),
    textColumn("Cause", (row) => row.numa.cause, ""),
    { head: "Thread's node → page's node", kind: "prose", show: pairs },
  ], profile.objects.filter((row) => row.kind !== "other" && row.numa.cost > 0),
  { rows: 10, above: remoteNote(profile.numa) });
}

function nodesCard({ numa }) {
  return numa && tableCard("NUMA", [textColumn("Thread's node", (row) => `${row.cpu_node}`, ""),
    textColumn("Page's node", (row) => `${row.page_node}`, ""),
    numberColumn("Cost", (row) => row.share, percent),
    numberColumn("Samples", (row) => row.samples, count),
  ], numa.nodes, {
    above: remoteNote(numa),
    below: numa.first_touch &&
      note("Its pages were first touched at ", el("code", place(numa.first_touch)), "."),
  });
}
