// The read-out of a matrix's grid: the register, lanes and bits of the element that is pointed at.
"use strict";

const REGISTER_BITS = 32;
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

// An element of 6 or 64 bits can lie in two registers.
function placeText(register, lsb, width) {
  const over = lsb + width - REGISTER_BITS;
  if (over <= 0) return `register ${register}, bits ${lsb + width - 1}:${lsb}`;
  return `register ${register}, bits ${REGISTER_BITS - 1}:${lsb}, then ${placeText(register + 1, 0, over)}`;
}

// The four neighbours in a row of a sparse matrix share their place.
function columnsText(cell) {
  const columns = all("td", cell.parentElement).filter((each) => each.dataset.at === cell.dataset.at);
  const [first, last] = [columns[0], columns.at(-1)].map((each) => each.cellIndex - 1);
  return first === last ? first : `${first}-${last}`;
}

function setUpMatrix(table) {
  const output = table.closest("figure").querySelector("output");
  let current = null;

  function point(cell) {
    if (!cell?.dataset.at) return;
    const [register, lsb, ...lanes] = numbers(cell.dataset.at);
    const [row, block] = cell.parentElement.cells[0].textContent.trim().split(":").reverse();
    const elements = table.dataset.matrices.split(" ").map((name) => `${name}[${row}][${columnsText(cell)}]`);
    const place = `lane ${lanes.join(" and ")}, ${placeText(register, lsb, Number(table.dataset.width))}`;
    output.textContent = cell.title = `${elements.join(" and ")}${block ? ` of block ${block}` : ""}: ${place}`;
    current?.classList.remove("current");
    current = cell;
    cell.classList.add("current");
  }

  table.addEventListener("pointerover", (event) => point(event.target));
  table.parentElement.addEventListener("focus", () => point(current ?? table.rows[1].cells[1]));
  table.parentElement.addEventListener("keydown", (event) => {
    if (!(event.key in STEPS)) return;
    const [down, right] = STEPS[event.key];
    event.preventDefault();
    point(table.rows[current.parentElement.rowIndex + down]?.cells[current.cellIndex + right]);
    current.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
}

all("table[data-matrices]").forEach(setUpMatrix);
