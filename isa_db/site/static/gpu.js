// The chosen GPU. The address is its one home: the menu writes it there, and the page and its links follow.
// Every page shows its content without this script. LINEUP comes from the target's gpus.js.
"use strict";

const EVERY_GPU = "all";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const numbers = (text) => text.split(" ").filter(Boolean).map(Number);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const nameKey = (name) => name.toLowerCase().replace(/[\s_-]/g, "");
const gpuOptions = LINEUP.options.map(([name, label, section, chips, keys]) => {
  return { name, label, section, chips, keys, groups: chips.map((chip) => LINEUP.groupOf[chip]) };
});

const usualGroup = Number(document.querySelector("main").dataset.usual ?? -1);

// What the address says now, and what redraws the page when that changes.
let chosen = { name: "", gpu: null };
const redrawers = [];

// As --gpu takes it: in any letter case, with or without the brand, and with a target ID's settings.
function findGpu(typed) {
  const words = typed.replace(/:.*|\((tm|r)\)|[™®]/gi, "").trim().split(/\s+/);
  while (words.length > 1 && /^(amd|radeon|instinct|nvidia|geforce|tesla)$/i.test(words[0])) words.shift();
  const key = nameKey(words.join(""));
  return gpuOptions.find((each) => nameKey(each.name) === key) ?? gpuOptions.find((each) => each.keys.includes(key));
}

function withSetting(address, name, value) {
  const changed = new URL(address);
  if (value) changed.searchParams.set(name, value);
  else changed.searchParams.delete(name);
  return changed;
}

// A step is one that Back undoes.
function setInAddress(name, value, isStep) {
  history[isStep ? "pushState" : "replaceState"](null, "", withSetting(location.href, name, value));
  redraw();
}

// A GPU's own page is its choice, so a link to it needs none.
function passOnGpu(within = document) {
  for (const link of all('a[href]:not([href^="#"], [data-other-target])', within)) {
    const leadsToGpu = /\/gpus\/[^/]*$/.test(link.pathname);
    link.href = withSetting(link.href, "gpu", leadsToGpu ? "" : chosen.name);
  }
}

function readChoice() {
  const typed = new URLSearchParams(location.search).get("gpu") ?? "";
  const own = document.querySelector("[data-chip]")?.dataset.chip;
  const named = typed ? findGpu(typed) : null;
  const gpu = own && named?.chips.join() !== own ? findGpu(own) : named;
  const isEvery = typed.toLowerCase() === EVERY_GPU;
  const note = document.getElementById("unknown-gpu");
  note.hidden = !typed || isEvery || Boolean(gpu);
  note.textContent = note.hidden ? "" : `These pages know no GPU called "${typed}", so none is chosen.`;
  return { name: gpu?.name ?? (isEvery ? EVERY_GPU : ""), gpu };
}

const chipsOf = (groups) => Object.keys(LINEUP.groupOf).filter((chip) => groups.includes(LINEUP.groupOf[chip]));

// Without a choice, a page that would be too long for all GPUs shows its usual one.
function shownGroups() {
  if (chosen.gpu) return chosen.gpu.groups;
  if (usualGroup >= 0 && (!chosen.name || usualGroup === LINEUP.noGpu)) return [usualGroup];
  return [...Array(LINEUP.noGpu + 1).keys()];
}

function showBlocks() {
  const groups = shownGroups();
  const holds = (text) => numbers(text).some((group) => groups.includes(group));
  document.body.classList.toggle("one-gpu", new Set(groups).size === 1);
  for (const block of all("[data-on]")) block.hidden = !holds(block.dataset.on);
  for (const section of all("section")) {
    const blocks = all(".block", section);
    // Where the GPU lacks the instruction, what it does and what it is called there are still worth seeing.
    const standsIn = section.matches(".summary, .history") && blocks.every((block) => block.hidden);
    if (standsIn) (blocks.find((block) => numbers(block.dataset.on).includes(usualGroup)) ?? blocks[0]).hidden = false;
    section.classList.toggle("stands-in", standsIn);
    section.hidden = blocks.every((block) => block.hidden);
  }
  for (const note of all("[data-only]")) {
    const chips = chipsOf(numbers(note.dataset.only)).filter((chip) => chosen.gpu?.chips.includes(chip));
    note.hidden = !chips.length;
    note.querySelector(".who").textContent = chips.length === chosen.gpu?.chips.length ? chosen.gpu.label : chips.join(", ");
  }
  for (const note of all("#shown")) {
    const isUsual = !chosen.name && groups.length === 1 && groups[0] !== LINEUP.noGpu;
    note.textContent = isUsual ? `Shown for ${chipsOf(groups)[0]}, until you choose a GPU.` : "";
  }
}

// On the page of an operand class, each mnemonic has its records as "count:groups;count:groups".
function showUses(total) {
  const groups = chosen.gpu?.groups ?? [LINEUP.noGpu];
  let [mnemonics, records] = [0, 0];
  for (const item of all("[data-uses]")) {
    const uses = item.dataset.uses.split(";").map((use) => use.split(":"));
    const here = uses.filter(([, own]) => numbers(own).some((group) => groups.includes(group)));
    item.hidden = !here.length;
    mnemonics += Number(!item.hidden);
    for (const [count] of here) records += Number(count);
  }
  total.textContent = `${counted(mnemonics, "mnemonic")} in ${counted(records, "record")} on ${chosen.gpu?.label ?? "any GPU"}`;
}

function setUpMenu(menu) {
  menu.append(new Option("Any", ""), new Option("All, side by side", EVERY_GPU));
  const sections = new Map();
  for (const { name, label, section } of gpuOptions) {
    if (!sections.has(section)) {
      sections.set(section, menu.appendChild(Object.assign(document.createElement("optgroup"), { label: section })));
    }
    sections.get(section).append(new Option(label, name));
  }
  menu.addEventListener("change", () => {
    const folder = document.querySelector("[data-chip]")?.dataset.folder;
    if (!folder) return setInAddress("gpu", menu.value, true);
    const chips = findGpu(menu.value)?.chips ?? [];
    const page = chips.length === 1 ? `${folder}/${encodeURIComponent(chips[0])}.html` : `${folder}.html`;
    location.assign(withSetting(new URL(page, location.href), "gpu", menu.value));
  });
  menu.parentElement.hidden = !gpuOptions.length;
  redrawers.push(() => (menu.value = chosen.name));
}

function redraw() {
  chosen = readChoice();
  for (const each of redrawers) each();
  passOnGpu();
}

all("#switch select").forEach(setUpMenu);
redrawers.push(showBlocks, () => all("#uses").forEach(showUses));
// A browser puts old values back into the controls after it has shown a page again, so the address overrules them.
for (const event of ["DOMContentLoaded", "pageshow", "popstate"]) addEventListener(event, redraw);
