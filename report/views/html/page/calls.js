/* exported callsView */
/* global tableCard, textColumn, siteColumn, numberColumn, count, exact, percent, ratio, sum */
/* What `sim --calls` counted. */
"use strict";

function functionsCard({ functions = [], functions_left_out: leftOut, total }) {
  return tableCard("Calls and their inclusive cost", [textColumn("Function", (row) => row.name),
    numberColumn("Calls", (row) => row.calls, exact),
    numberColumn("Cycles with callees", (row) => row.inclusive_cycles / total.cycles, percent),
    numberColumn("Own cycles", (row) => row.own.cycles / total.cycles, percent, "spare"),
    numberColumn("Instructions with callees", (row) => row.inclusive_instructions, count),
    numberColumn("Own instructions", (row) => row.own.instructions, count, "spare"),
  ], functions, { rows: 15, leftOut });
}

/* `of(row)` are a row's events. */
function codeColumns(of) {
  const mispredicted = (row) => of(row).branches_mispredicted + of(row).indirect_mispredicted;
  return [numberColumn("Instructions", (row) => of(row).instructions, exact),
    numberColumn("I1 misses", (row) => of(row).i1_misses, count, "spare"),
    numberColumn("Branches", (row) => of(row).branches, count),
    numberColumn("Taken", (row) => ratio(of(row).branches_taken, of(row).branches), percent),
    numberColumn("Mispredicted", mispredicted, count)];
}

function instructionsCard({ lines, lines_left_out: leftOut, total }) {
  return tableCard("Instructions and conditional branches", [
    siteColumn("Line", (row) => row.site, "code"), ...codeColumns((row) => row.own),
    numberColumn("Reads", ({ own }) => sum(own.reads), count, "spare"),
    numberColumn("Writes", ({ own }) => sum(own.writes), count, "spare"),
  ], [{ site: { function: "(all)" }, own: total }, ...lines], { rows: 15, leftOut });
}

function threadsCard({ threads = [], threads_left_out: leftOut }) {
  return threads.length > 1 && tableCard("Instructions by thread", [
    textColumn("Thread", (row) => row.name), textColumn("ID", (row) => `${row.tid}`, "dim"),
    ...codeColumns((row) => row),
  ], threads, { rows: 15, leftOut });
}

function callsView({ simulation }) {
  return [functionsCard(simulation), instructionsCard(simulation), threadsCard(simulation),
    tableCard("Valgrind's operations", [textColumn("Operand", (row) => row.type),
      numberColumn("Loads", (row) => row.loads, exact),
      numberColumn("Stores", (row) => row.stores, exact),
      numberColumn("Arithmetic", (row) => row.arithmetic, exact),
    ], simulation.operations || [])];
}
