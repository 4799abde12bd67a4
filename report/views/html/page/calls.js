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

function instructionsCard({ lines, lines_left_out: leftOut, total }) {
  return tableCard("Instructions and conditional branches", [
    siteColumn("Line", (row) => row.site, "code"),
    numberColumn("Instructions", ({ own }) => own.instructions, exact),
    numberColumn("I1 misses", ({ own }) => own.i1_misses, count, "spare"),
    numberColumn("Branches", ({ own }) => own.branches, count),
    numberColumn("Taken", ({ own }) => ratio(own.branches_taken, own.branches), percent),
    numberColumn("Reads", ({ own }) => sum(own.reads), count, "spare"),
    numberColumn("Writes", ({ own }) => sum(own.writes), count, "spare"),
  ], [{ site: { function: "(all)" }, own: total }, ...lines], { rows: 15, leftOut });
}

function callsView({ simulation }) {
  return [functionsCard(simulation), instructionsCard(simulation),
    tableCard("Valgrind's operations", [textColumn("Operand", (row) => row.type),
      numberColumn("Loads", (row) => row.loads, exact),
      numberColumn("Stores", (row) => row.stores, exact),
      numberColumn("Arithmetic", (row) => row.arithmetic, exact),
    ], simulation.operations || [])];
}
