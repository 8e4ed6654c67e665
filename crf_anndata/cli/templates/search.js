"use strict";
const MOST_SHOWN = 100;
const index = JSON.parse(document.getElementById("index").textContent);
const [input, found, table] = ["search", "found", "matches"].map((id) => document.getElementById(id));
let data = null; // unpacked at the first search, so that a large report opens at once

function unpack() {
  const unpacked = { keys: [index.genes, index.aliases].map((names) => names.map((name) => name.toLowerCase())) };
  for (const name of ["status", "confidence", "stability", "levels", "means"]) {
    const text = atob(index[name]);
    unpacked[name] = new Int8Array(text.length).map((_, at) => text.charCodeAt(at));
  }
  return unpacked;
}

function rowsWhere(matches) {
  const [genes, aliases] = data.keys;
  return [...genes.keys()].filter((row) => matches(genes[row]) || (aliases[row] && matches(aliases[row])));
}

// Whole names come first. A query that is part of no name is read as a list of names.
function search(query) {
  const partly = rowsWhere((name) => name.includes(query));
  if (partly.length) return { rows: [...new Set([...rowsWhere((name) => name === query), ...partly])], unknown: [] };
  const words = new Set(query.split(/[\s,;]+/).filter(Boolean));
  const rows = rowsWhere((name) => words.has(name));
  rows.forEach((row) => data.keys.forEach((names) => words.delete(names[row])));
  return { rows, unknown: [...words] };
}

function sketch(row) {
  const canvas = Object.assign(document.createElement("canvas"), { width: 440, height: 80 });
  const pen = canvas.getContext("2d");
  const n = index.conditions.length;
  const cluster = index.cluster[row];
  const gene = data.levels.subarray(row * n, (row + 1) * n);
  const mean = cluster < 0 ? [] : data.means.subarray(cluster * n, (cluster + 1) * n);
  if (!gene.some(Boolean)) return canvas;
  const reach = Math.max(2 * index.step, ...[...gene, ...mean].map(Math.abs));
  for (const [levels, color, width] of [[mean, "#ccc", 7], [gene, "#1a1a1a", 2.5]]) {
    Object.assign(pen, { strokeStyle: color, lineWidth: width, lineJoin: "round" });
    pen.beginPath();
    levels.forEach((level, at) => {
      const move = index.conditions[at] === index.conditions[at - 1] ? "lineTo" : "moveTo";
      pen[move](4 + (432 * at) / (n - 1), 40 - (36 * level) / reach);
    });
    pen.stroke();
  }
  return canvas;
}

// Names enter the page only as text nodes.
function addRow(body, row) {
  const line = body.insertRow();
  const [gene, alias] = [index.genes[row], index.aliases[row]];
  line.insertCell().append(alias && alias !== gene ? `${gene} (${alias})` : gene);
  line.insertCell().append(index.clusters[index.cluster[row]] ?? "");
  line.insertCell().append(index.statuses[data.status[row]]);
  for (const shares of [data.confidence, data.stability].filter((values) => values.length)) {
    const cell = Object.assign(line.insertCell(), { className: "number" });
    cell.append(shares[row] < 0 ? "" : (shares[row] / 100).toFixed(2));
  }
  if (data.levels.length) line.insertCell().append(sketch(row));
}

function update() {
  const query = input.value.trim().toLowerCase();
  if (query) data ??= unpack();
  const { rows, unknown } = query ? search(query) : { rows: [], unknown: [] };
  table.tBodies[0].replaceChildren();
  rows.slice(0, MOST_SHOWN).forEach((row) => addRow(table.tBodies[0], row));
  table.hidden = !rows.length;
  found.textContent = [
    query && (rows.length ? `${rows.length} found.` : "No gene matches."),
    rows.length > MOST_SHOWN && `The first ${MOST_SHOWN} are shown.`,
    rows.length && unknown.length && `Not found: ${unknown.join(", ")}.`,
    index.total > index.genes.length && `This page holds ${index.genes.length} of the ${index.total} genes; genes.tsv has them all.`,
  ].filter(Boolean).join(" ");
}

input.addEventListener("input", update);
update();
