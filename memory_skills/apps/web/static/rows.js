// Lists of facts and proposals: moving, selecting, and acting by keyboard.

const rows = () => [...document.querySelectorAll(".row")];
const current = () => document.querySelector(".row[aria-current]");
const boxOf = (row) => row.querySelector(":scope > input");
const selected = () => rows().filter((row) => boxOf(row).checked);
let anchor = ""; // the row from which Shift selects

function showSelection() {
  const form = document.querySelector("#selection");
  if (!form) return;
  const count = selected().length;
  const all = form.querySelector("#select-all");
  all.checked = count === rows().length;
  all.indeterminate = count > 0 && !all.checked;
  form.toggleAttribute("data-empty", !count);
  form.querySelector("#selected").textContent = count ? `${count} selected` : "";
  for (const button of form.querySelectorAll("button")) button.disabled = !count;
}

function select(some, isOn) {
  for (const row of some) boxOf(row).checked = isOn;
  showSelection();
}

function move(step, isSelecting) {
  const [all, from] = [rows(), current()];
  const to = from ? (all[all.indexOf(from) + step] ?? from) : all[0];
  to.focus();
  if (isSelecting) select([from ?? to, to], true);
}

/** On the selection if there is one, and otherwise on the row in focus. */
function pressForSelection(button) {
  const alone = selected().length || !current() ? [] : [current()];
  select(alone, true);
  button.click();
  select(alone, false);
}

function actionFor({ key, repeat, target }) {
  const row = current();
  const step = { j: 1, J: 1, k: -1, K: -1, ...(row && { ArrowDown: 1, ArrowUp: -1 }) }[key];
  if (step) return (event) => move(step, event.shiftKey || "JK".includes(key));
  const has = (control) => control.dataset.keys.split(" ").includes(key);
  const ofSelection = [...document.querySelectorAll("#selection [data-keys]")].find(has);
  const ofRow = [...(row?.querySelectorAll("[data-keys]") ?? [])].find(has);
  // A key that is held down must not approve or delete what nobody has read.
  if (repeat || (key === "Enter" && target !== row)) return null;
  if (ofSelection) return () => pressForSelection(ofSelection);
  if (ofRow) return () => ofRow.click();
  if (key === "x" || (key === " " && target === row)) return () => (row || move(0), boxOf(current()).click());
  if (key === "*") return () => document.querySelector("#select-all").click();
  return key === "Escape" ? () => select(rows(), false) : null;
}

/** Whether the key meant something here. */
export function pressInList(event) {
  const action = rows().length ? actionFor(event) : null;
  action?.(event);
  return Boolean(action);
}

/** Call before the list is replaced. What it returns puts the focus and the selection back afterwards. */
export function keepPlace() {
  const ids = rows().map((row) => row.id);
  const place = rows().indexOf(current());
  const near = place < 0 ? [] : [...ids.slice(place), ...ids.slice(0, place).reverse()];
  const ticked = new Set(selected().map((row) => boxOf(row).value));
  return (notice) => {
    const changed = notice?.dataset.rows.split(" ").map((id) => `row-${id}`) ?? [];
    select(rows().filter((row) => ticked.has(boxOf(row).value) && !changed.includes(row.id)), true);
    if (document.activeElement.id === "search" || (!notice && place < 0)) return;
    const wanted = notice?.matches("[data-undone]") ? [...changed, ...near] : [...near.slice(0, 1), ...changed, ...near];
    const row = wanted.map((id) => document.getElementById(id)).find(Boolean);
    if (place >= 0 || notice.matches("[data-undone]")) (row ?? rows()[0])?.focus();
  };
}

document.addEventListener("focusin", ({ target }) => {
  const row = target.closest(".row");
  if (!row) return;
  current()?.removeAttribute("aria-current");
  row.ariaCurrent = "true";
});

document.addEventListener("click", ({ target, shiftKey }) => {
  if (target.id === "select-all") return select(rows(), target.checked);
  if (!target.matches(".row > input")) return;
  const all = rows();
  const ends = [all.indexOf(target.parentElement), all.findIndex((row) => row.id === anchor)].sort((a, b) => a - b);
  select(shiftKey && ends[0] >= 0 ? all.slice(ends[0], ends[1] + 1) : [], target.checked);
  anchor = target.parentElement.id;
});

document.addEventListener("page-shown", () => {
  showSelection();
  if (!current()) document.querySelector(".proposal")?.focus();
});
