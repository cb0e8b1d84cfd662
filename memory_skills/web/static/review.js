// The review queue: selecting, and deciding by keyboard.

const rows = () => [...document.querySelectorAll(".proposal")];
const boxes = () => [...document.querySelectorAll(".proposal > input")];
const selected = () => boxes().filter((box) => box.checked);
let place = 0; // of the row in focus; after a decision, the next one moves into it

function showSelection() {
  const all = document.querySelector("#select-all");
  if (!all) return;
  const count = selected().length;
  all.checked = count === boxes().length;
  all.indeterminate = count > 0 && !all.checked;
  document.querySelector("#selected").textContent = count ? `${count} selected` : "";
  for (const button of document.querySelectorAll("#selection button")) button.disabled = !count;
}

function moveTo(wanted) {
  const all = rows();
  all[Math.max(0, Math.min(wanted, all.length - 1))]?.focus();
}

/** The selection if there is one, and otherwise the row in focus. */
function decide(verdict) {
  const form = selected().length ? document.querySelector("#selection") : rows()[place];
  form.querySelector(`[value=${verdict}]`).click();
}

const MOVES = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 };
const KEYS = {
  x: () => boxes()[place].click(),
  "*": () => document.querySelector("#select-all").click(),
  a: () => decide("approve"),
  r: () => decide("reject"),
  e: () => rows()[place].querySelector("[data-sheet-link]")?.click(),
};

document.addEventListener("shortcut", (shortcut) => {
  const { key, repeat } = shortcut.detail;
  if (!rows().length || !(key in MOVES || key in KEYS)) return;
  shortcut.preventDefault();
  // A key that is held down must not approve rules that nobody has read.
  if (key in MOVES) moveTo(place + MOVES[key]);
  else if (!repeat) KEYS[key]();
});

document.addEventListener("focusin", ({ target }) => {
  const row = target.closest(".proposal");
  if (!row) return;
  place = rows().indexOf(row);
  for (const each of rows()) each.ariaCurrent = each === row ? "true" : null;
});

document.addEventListener("change", ({ target }) => {
  if (target.id === "select-all") for (const box of boxes()) box.checked = target.checked;
  showSelection();
});

document.addEventListener("page-shown", () => {
  showSelection();
  moveTo(place);
});
