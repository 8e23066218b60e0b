// Search, the GPU switch and the lanes' read-out. Every page shows its content without this script.
"use strict";

const FIRST_RESULTS = 200;
const address = new URLSearchParams(location.search);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function keepInAddress(settings) {
  const query = new URLSearchParams(settings.filter(([, value]) => value)).toString();
  history.replaceState(null, "", (query ? `?${query}` : location.pathname) + location.hash);
}

// A link to an instruction takes the chosen GPU along.
function passOnGpu(gpu, within = document) {
  for (const link of all('a[href*="instructions/"]', within)) link.search = gpu ? new URLSearchParams({ gpu }) : "";
}

function restore(control) {
  const value = address.get(control.name);
  if (value === null) return;
  if (!control.options || [...control.options].some((option) => option.value === value)) control.value = value;
}

function readRow(item) {
  const name = item.firstElementChild.textContent.toLowerCase();
  const places = item.dataset.facets.split(";").map((place) => place.split(":").map((list) => list.split(" ")));
  return { item, name, places, text: `${name} ${item.textContent} ${item.dataset.keywords}`.toLowerCase() };
}

// "zeros" also finds "zero".
const stem = (word) => (/^[a-z]{3,}s$/.test(word) ? word.slice(0, -1) : word);

// As programs write it, with suffixes or operands: v_add_f32_e32, or ld.global.f32 for ld.
const isWrittenAs = (name, phrase) =>
  phrase.startsWith(name) && /^(\.|_(e32|e64|dpp|sdwa)| .*[\d,])/.test(phrase.slice(name.length));

// Lower is better, and null is no match. Of two names that hold the words, the one with fewer other letters wins.
function rank(row, words) {
  const phrase = words.join(" ");
  if (!phrase || row.name === phrase) return 0;
  if (row.name.startsWith(phrase)) return 1;
  const difference = Math.abs(row.name.length - phrase.length) / 1000; // a fraction, which only breaks ties
  if (isWrittenAs(row.name, phrase)) return 2 + difference;
  if (words.every((word) => row.name.includes(word))) return 3 + difference;
  if (row.text.includes(phrase)) return 4;
  return words.every((word) => row.text.includes(stem(word))) ? 5 : null;
}

function setUpSearch(form) {
  const [results, count, more] = ["results", "count", "more"].map((id) => document.getElementById(id));
  const rows = [...results.children].map(readRow);
  const controls = [...form.elements];
  const chosen = (key) => all("select", form).flatMap((select) => select.selectedOptions[0].dataset[key] ?? []);

  function show(limit) {
    const words = form.q.value.toLowerCase().split(/[\s*]+/).filter(Boolean);
    const [[group], facets] = [chosen("group"), chosen("facet")];
    const fits = ([groups, held]) => (!group || groups.includes(group)) && facets.every((each) => held.includes(each));
    const found = rows.filter((row) => rank(row, words) !== null && row.places.some(fits));
    found.sort((first, second) => rank(first, words) - rank(second, words));
    results.replaceChildren(...found.slice(0, limit).map((row) => row.item));
    passOnGpu(form.gpu?.value, results);
    more.hidden = found.length <= limit;
    const shown = more.hidden ? "" : `; the first ${limit} are shown`;
    count.textContent = `${found.length.toLocaleString("en")} mnemonic${found.length === 1 ? "" : "s"}${shown}`;
  }

  form.addEventListener("input", () => {
    show(FIRST_RESULTS);
    keepInAddress(controls.map((control) => [control.name, control.value]));
  });
  form.addEventListener("keydown", (event) => {
    if (event.target !== form.q) return;
    if (event.key === "Enter") results.querySelector("a")?.click();
    if (event.key === "ArrowDown") results.querySelector("a")?.focus();
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  more.addEventListener("click", () => {
    show(Infinity);
    results.children[FIRST_RESULTS].firstElementChild.focus();
  });
  controls.forEach(restore);
  form.hidden = false;
  form.q.focus();
  show(FIRST_RESULTS);
}

function setUpSwitch(label) {
  const select = label.querySelector("select");

  function show() {
    const { group } = select.selectedOptions[0].dataset;
    const holds = (groups) => groups.split(" ").includes(group);
    for (const note of all("[data-only]")) note.hidden = !holds(note.dataset.only);
    for (const block of all("[data-on]")) block.hidden = Boolean(group) && !holds(block.dataset.on);
    for (const section of all("section")) {
      const blocks = all(".block", section);
      // Where the GPU lacks the instruction, what it does and what it is called there are still worth seeing.
      if (section.matches(".summary, .history") && blocks.every((block) => block.hidden)) blocks[0].hidden = false;
      section.hidden = blocks.every((block) => block.hidden);
    }
  }

  select.addEventListener("change", () => {
    show();
    passOnGpu(select.value);
    keepInAddress([["gpu", select.value]]);
  });
  restore(select);
  label.hidden = false;
  passOnGpu(address.get("gpu"));
  show();
}

function setUpLanes(table) {
  const output = table.closest("figure").querySelector("output");
  const steps = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
  let current = null;

  function point(cell) {
    if (!cell?.dataset.at) return;
    const [register, lsb, ...lanes] = cell.dataset.at.split(" ").map(Number);
    const [row, block] = cell.parentElement.cells[0].textContent.trim().split(":").reverse();
    const element = `${table.dataset.matrix}[${row}][${cell.cellIndex - 1}]${block ? ` of block ${block}` : ""}`;
    const bits = `bits ${lsb + Number(table.dataset.width) - 1}:${lsb}`;
    output.textContent = cell.title = `${element}: register ${register}, lane ${lanes.join(" and ")}, ${bits}`;
    current?.classList.remove("current");
    current = cell;
    cell.classList.add("current");
  }

  table.addEventListener("pointerover", (event) => point(event.target));
  table.parentElement.addEventListener("focus", () => point(current ?? table.rows[1].cells[1]));
  table.parentElement.addEventListener("keydown", (event) => {
    if (!(event.key in steps)) return;
    const [down, right] = steps[event.key];
    event.preventDefault();
    point(table.rows[current.parentElement.rowIndex + down]?.cells[current.cellIndex + right]);
    current.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
}

all("#search").forEach(setUpSearch);
all("#switch").forEach(setUpSwitch);
all("table[data-matrix]").forEach(setUpLanes);
all("[data-gpu]").forEach((heading) => passOnGpu(heading.dataset.gpu));
