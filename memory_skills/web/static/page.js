// Every form works without scripts. These save reloads, and add keys and live search.

import { highlightMatches } from "./highlight.js";
import "./live.js";
import "./review.js";
import { dialog } from "./sheets.js";

// The cookie has taken over, and the token should not be in a bookmark or on a shared screen.
const address = new URL(location);
if (address.searchParams.has("token")) {
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

const narrow = matchMedia("(max-width: 46rem)");

function foldFilters() {
  document.querySelector(".filters")?.toggleAttribute("open", !narrow.matches);
}

narrow.addEventListener("change", foldFilters);
document.addEventListener("page-shown", foldFilters);
document.addEventListener("page-shown", highlightMatches);
document.dispatchEvent(new Event("page-shown"));

document.addEventListener("click", ({ target }) => {
  target.closest("[data-dismiss]")?.closest(".notice").remove();
});

document.addEventListener("animationend", ({ target }) => target.matches(".notice") && target.remove());

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  // While an input method is composing, Enter picks a word.
  if (key === "Enter" && !event.shiftKey && !event.isComposing && target.matches("[data-enter-submits]")) {
    event.preventDefault();
    target.form.requestSubmit();
    return;
  }
  const isTyping = target.matches("textarea, select, input:not([type=checkbox])");
  if (isTyping || dialog.open || event.ctrlKey || event.metaKey || event.altKey) return;
  const shortcut = new CustomEvent("shortcut", { detail: event, cancelable: true });
  const control = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
  if (control && !event.repeat) {
    control.matches("input") ? control.focus() : control.click();
  }
  if (control || !document.dispatchEvent(shortcut)) event.preventDefault();
});
