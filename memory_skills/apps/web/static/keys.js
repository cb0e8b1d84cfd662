// The keyboard. What is pressed while the server is being asked waits its turn.

import { pressInList } from "./rows.js";
import { dialog, isBusy, leaveSheet } from "./sheets.js";

const FIELDS = "textarea, select, input:not([type=checkbox])";
let waiting = [];

/** Whether the key meant something. */
function press(event) {
  const { target, key } = event;
  if (key === "Escape" && dialog.open) {
    leaveSheet();
  } else if (key === "Enter" && !event.shiftKey && target.matches("[data-enter-submits]")) {
    target.form.requestSubmit();
  } else if (key === "ArrowDown" && target.id === "search") {
    document.querySelector(".row")?.focus();
  } else if (target.matches(FIELDS)) {
    return false;
  } else {
    const controls = [...(dialog.open ? dialog : document).querySelectorAll("[data-key]")];
    const control = controls.find((each) => each.dataset.key === key);
    if (!control) return !dialog.open && pressInList(event);
    if (!event.repeat) control.matches("input") ? control.focus() : control.click();
  }
  return true;
}

/** The browser did not get this key, so a field is given it by hand. */
function replay({ key, shiftKey }) {
  const target = document.activeElement;
  if (press({ key, shiftKey, target }) || !target.matches("textarea, input")) return;
  if (key === "Backspace") document.execCommand("delete");
  else if (key.length === 1) document.execCommand("insertText", false, key);
}

document.addEventListener("keydown", (event) => {
  // While an input method is composing, Enter picks a word.
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey || /^(Tab|F\d+)$/.test(event.key)) return;
  if (isBusy() && !event.repeat) waiting.push(event);
  if (isBusy() || press(event)) event.preventDefault();
});

document.addEventListener("answered", ({ detail: wasRefused }) => {
  if (wasRefused) waiting = []; // they were meant for a page that never came
  while (waiting.length && !isBusy()) replay(waiting.shift());
});
