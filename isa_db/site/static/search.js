// The front page's search and filters. The address holds them, as it does the GPU. search.py describes the index.
"use strict";

const FIRST_RESULTS = 200;
const FIRST_OTHERS = 20;
// How well a page answers the search, the best first. Fractions break ties.
const RANK = { named: 0, written: 1, begun: 2, inName: 3, kind: 4, phrase: 5, words: 6 };
const STOP_WORDS = new Set(["a", "an", "the", "for", "with", "from", "to", "of", "in", "on", "is", "that"]);

const form = document.getElementById("search");
const index = JSON.parse(document.getElementById("index").textContent);
const rows = index.rows.map(([name, link, keywords, isPtx, meanings, variants]) => ({
  name,
  link: form.dataset.base + link,
  keywords,
  isPtx,
  meanings: meanings.map(([groups, summary, aliases, kinds]) => ({ groups: index.groups[groups], summary, aliases, kinds })),
  variants: variants.map(([groups, facets, opcodes]) => ({ groups: index.groups[groups], facets: index.facetSets[facets], opcodes })),
}));
const otherPages = index.others.map(([target, name, link, kind, text, otherNames, isInstruction, groups]) => {
  const isOtherTarget = target !== form.dataset.target;
  const isPtx = kind === "PTX";
  return { name, link: form.dataset.root + link, kind, text, otherNames, isInstruction, isOtherTarget, isPtx, groups };
});
const formats = new Map(index.facets.filter(([field]) => field === "encoding").map(([, value]) => [value.toLowerCase(), value]));

// "zeros" also finds "zero".
const stem = (word) => (/^[a-z]{3,}s$/.test(word) ? word.slice(0, -1) : word);

function readSearch(typed) {
  const phrase = typed.toLowerCase().trim().replace(/\s+/g, " ");
  const every = phrase.split(/[\s*]+/).filter(Boolean);
  const telling = every.filter((word) => !STOP_WORDS.has(word));
  // A pasted line may have a label, a predicate, a comment, and suffixes that choose an encoding.
  const code = phrase.replace(/(\/\/|;).*/, "");
  const statement = code.replace(/^[\s{]*([\w$%.]+:(?!:)\s*)?(@!?[\w$%]+\s+)?/, "");
  const tokens = (code.match(/[\w.#]+/g) ?? []).flatMap((token) => [token, token.replace(/(_e32|_e64)?(_dpp|_sdwa)?$/, "")]);
  const spelling = statement.match(/^\w+(\.[\w:]+)*/)?.[0] ?? "";
  const isStatement = spelling.includes(".") || /[;%[]/.test(phrase);
  const [, opcode] = every.filter((word) => word !== "opcode" && !formats.has(word)).join(" ").match(/^(0x[\da-f]+|\d+)$/) ?? [];
  return {
    phrase,
    words: telling.length ? telling : every,
    tokens,
    spelling: isStatement ? spelling : "",
    opcode: opcode ? Number(opcode) : null,
    isOnlyOpcode: Boolean(opcode) && (opcode.startsWith("0x") || every.length > 1),
    formats: every.filter((word) => formats.has(word)).map((word) => ["encoding", formats.get(word)]),
  };
}

// A spelling of PTX belongs to the instruction whose every word it has: ld.global.nc.f32 to ld.global.nc, and to ld.
function spells(name, spelling) {
  const [wanted, written] = [name.split("."), spelling.split(".").map((word) => word.split("::")[0])];
  return wanted[0] === written[0] && wanted.every((word) => written.includes(word));
}

// By its names alone. A word without an underscore may be plain English, so it does not count as pasted code.
function rankOfNames(page, names, search) {
  const lower = names.map((name) => name.toLowerCase());
  const longestFirst = 1 / (2 + page.name.length);
  if (lower.includes(search.phrase)) return RANK.named + (lower[0] === search.phrase ? 0 : 0.5);
  if (lower[0] === search.spelling) return RANK.written;
  if (page.isPtx && spells(lower[0], search.spelling)) return RANK.written + longestFirst;
  const isPasted = (name) => /[_.#]/.test(name) && search.tokens.some((token) => token === name || token.startsWith(`${name}.`));
  return lower.some(isPasted) ? RANK.written + longestFirst : null;
}

// Lower is better, and null is no match. Of two names that hold the words, the shorter wins.
function rankOfWords(name, text, kinds, search) {
  const shortestFirst = name.length / 1000;
  if (name.startsWith(search.phrase)) return RANK.begun;
  if (search.words.every((word) => name.includes(word))) return RANK.inName + shortestFirst;
  if (kinds.includes(search.words.map(stem).join("_"))) return RANK.kind;
  const whole = `${name} ${text} ${kinds.join(" ").replaceAll("_", " ")}`.toLowerCase();
  if (whole.includes(search.phrase)) return RANK.phrase;
  return search.words.every((word) => whole.includes(stem(word))) ? RANK.words : null;
}

// One record must pass every filter, each on a chosen GPU that has the record.
function passes(variant, groups, filters) {
  const here = variant.groups.filter((group) => groups.includes(group));
  const holds = ([field, value]) => (facet) => {
    const [ownField, ownValue, ownGroups] = index.facets[facet];
    return ownField === field && ownValue === value && index.groups[ownGroups].some((group) => here.includes(group));
  };
  return here.length > 0 && filters.every((filter) => variant.facets.some(holds(filter)));
}

function findRow(row, search, groups, filters) {
  const variants = row.variants.filter((variant) => passes(variant, groups, filters));
  if (!variants.length) return [];
  const meanings = chosen.gpu ? row.meanings.filter((each) => each.groups.some((group) => groups.includes(group))) : row.meanings;
  const summaries = [...new Set(meanings.map((each) => each.summary))];
  const found = { ...row, text: summaries[0] ?? "", remark: summaries[1] ? "differs by GPU" : "" };
  if (!search.phrase) return [{ ...found, rank: RANK.named }];
  const hasOpcode = (variant) => variant.opcodes.includes(search.opcode) && passes(variant, groups, search.formats);
  if (variants.some(hasOpcode)) return [{ ...found, rank: RANK.named }];
  if (search.isOnlyOpcode) return [];
  const aliases = meanings.flatMap((each) => each.aliases);
  const text = [...aliases, ...summaries, row.keywords].join(" ");
  const rank =
    rankOfNames(row, [row.name, ...aliases], search) ??
    rankOfWords(row.name.toLowerCase(), text, meanings.flatMap((each) => each.kinds), search);
  return rank === null ? [] : [{ ...found, rank }];
}

// An instruction that the chosen GPU lacks is offered only by name, since its page says what to write there.
function findAbsent(row, search, groups) {
  if (row.variants.some((variant) => passes(variant, groups, []))) return [];
  const rank = rankOfNames(row, [row.name, ...row.meanings.flatMap((each) => each.aliases)], search);
  const text = `No instruction of its own on ${chosen.gpu.label}. Its page says what holds there.`;
  return rank === null ? [] : [{ ...row, text, rank: rank + 0.9 }];
}

// Another target's instruction is found only as code, so that "add" stays a word.
function findOther(page, search) {
  const named = page.kind === "GPU" && findGpu(search.phrase)?.chips.join() === page.name && !page.isOtherTarget;
  let rank = named ? RANK.named : rankOfNames(page, [page.name, ...page.otherNames], search);
  if (rank === null && page.kind.endsWith("modifier") && search.phrase.startsWith(`${page.name}:`)) rank = RANK.named;
  if (rank !== null && page.isInstruction && !/[_.;%]/.test(search.phrase)) rank = RANK.words;
  const isHere = !chosen.gpu || !page.groups.length || page.groups.some((group) => chosen.gpu.groups.includes(group));
  if (rank === null && !page.isInstruction && !page.isOtherTarget && isHere) {
    const text = [page.kind, page.text, ...page.otherNames].join(" ");
    if (rankOfWords(page.name.toLowerCase(), text, [], search) !== null) rank = RANK.words + page.name.length / 1000;
  }
  return rank === null ? [] : [{ ...page, remark: page.kind, rank: rank + 0.01 }];
}

function item({ name, link, text, remark, isOtherTarget }) {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const anchor = make("a", { href: link, textContent: name });
  anchor.toggleAttribute("data-other-target", Boolean(isOtherTarget));
  const about = make("span", { className: "about", textContent: text });
  const words = make("span");
  words.append(about, ...(remark ? [" ", make("small", { textContent: remark })] : []));
  const element = make("li");
  element.append(anchor, words);
  return element;
}

function countText(found) {
  const ofPtx = found.filter((each) => each.isPtx).length;
  if (!ofPtx) return counted(found.length, "mnemonic");
  return `${counted(ofPtx, "instruction")} of PTX, and ${counted(found.length - ofPtx, "spelling")} with records`;
}

// A value that the menu lacks stays a filter, which nothing passes.
function readFilters(address) {
  const unknown = [];
  const filters = all("select", form).flatMap((menu) => {
    const typed = address.get(menu.name) ?? "";
    menu.value = [...menu.options].find((option) => nameKey(option.value) === nameKey(typed))?.value ?? "";
    if (typed && !menu.value) unknown.push(`${menu.name} "${typed}"`);
    return typed ? [[menu.dataset.field, menu.value]] : [];
  });
  const note = document.getElementById("unknown-choice");
  note.hidden = !unknown.length;
  note.textContent = note.hidden ? "" : `No instruction of these pages has the ${unknown.join(" or the ")}.`;
  return filters;
}

function showResults(showsAll = false) {
  const [best, count, results, title, others, more] = ["best", "count", "results", "others-title", "others", "more"].map((id) =>
    document.getElementById(id),
  );
  const address = new URLSearchParams(location.search);
  if (form.q.value !== (address.get("q") ?? "")) form.q.value = address.get("q") ?? "";
  const [search, filters] = [readSearch(form.q.value), readFilters(address)];
  const groups = chosen.gpu?.groups ?? [LINEUP.noGpu];
  const byRank = (first, second) => first.rank - second.rank;
  const found = rows.flatMap((row) => findRow(row, search, groups, filters)).sort(byRank);
  const pages = search.phrase && !search.isOnlyOpcode && !filters.length ? otherPages.flatMap((page) => findOther(page, search)) : [];
  if (search.phrase && chosen.gpu && !(found[0]?.rank < RANK.begun)) pages.push(...rows.flatMap((row) => findAbsent(row, search, groups)));
  pages.sort(byRank);
  const better = pages.filter((page) => page.rank < Math.min(RANK.begun, found[0]?.rank ?? Infinity));
  const rest = pages.slice(better.length);
  const [mostResults, mostOthers] = showsAll ? [Infinity, Infinity] : [FIRST_RESULTS, FIRST_OTHERS];
  best.replaceChildren(...better.map(item));
  results.replaceChildren(...found.slice(0, mostResults).map(item));
  others.replaceChildren(...rest.slice(0, mostOthers).map(item));
  title.hidden = !rest.length;
  more.hidden = found.length <= mostResults && rest.length <= mostOthers;
  const cut = found.length > mostResults ? `; the first ${mostResults} are shown` : "";
  count.textContent = `${countText(found)}${chosen.gpu ? ` on ${chosen.gpu.label}` : ""}${cut}`;
}

form.addEventListener("input", ({ target }) => setInAddress(target.name, target.value, target !== form.q));
form.addEventListener("submit", (event) => event.preventDefault());
form.q.addEventListener("keydown", (event) => {
  if (event.key === "Enter") document.querySelector(".found a")?.click();
  if (event.key === "ArrowDown") document.querySelector(".found a")?.focus();
});
document.getElementById("more").addEventListener("click", () => {
  showResults(true);
  passOnGpu();
  (all("#results a")[FIRST_RESULTS] ?? all("#others a")[FIRST_OTHERS]).focus();
});
redrawers.push(() => showResults());
form.hidden = false;
form.q.focus();
