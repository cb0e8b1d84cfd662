// Forms open in a dialog and are sent in the background, so the list keeps its place.

import { fetchPage, fieldsOf, showFailure } from "./fetching.js";
import { keepPlace } from "./rows.js";

export const dialog = document.querySelector("dialog");
let busy = false;

export const isBusy = () => busy;

/** Asks first if that would lose what was typed. */
export function leaveSheet() {
  const fields = [...dialog.querySelectorAll("textarea, [name=tags]")];
  if (dialog.querySelector(".discard")) return keepEditing();
  if (!dialog.querySelector("[data-typed]") && fields.every((field) => field.value === field.defaultValue)) {
    return closeSheet();
  }
  dialog.firstElementChild.append(document.querySelector("#discard").content.cloneNode(true));
  dialog.querySelector("[data-keep]").focus();
}

function closeSheet() {
  // A hidden field keeps the focus until the next frame, and would swallow the keys that come before it.
  document.activeElement.blur();
  dialog.close();
}

function keepEditing() {
  dialog.querySelector(".discard").remove();
  dialog.querySelector("textarea").focus();
}

function showSheet(page) {
  dialog.replaceChildren(page.querySelector(".sheet"));
  if (!dialog.open) dialog.showModal();
  const field = dialog.querySelector("[autofocus]");
  field?.focus();
  field?.setSelectionRange?.(field.value.length, field.value.length);
}

function showPage(page, url) {
  dialog.replaceChildren();
  dialog.close();
  const [focused, putBack] = [document.activeElement.id, keepPlace()];
  document.querySelector("#page").replaceWith(page.querySelector("#page"));
  document.querySelector("#notices").replaceChildren(...page.querySelector("#notices").children);
  document.title = page.title;
  if (url !== location.href) {
    history.replaceState(null, "", url);
    scrollTo(0, 0);
  }
  document.querySelector("#results")?.focus({ preventScroll: true });
  const notice = document.querySelector(".notice");
  putBack(notice);
  if (!notice?.matches("[data-undone]")) document.getElementById(focused)?.focus({ preventScroll: true });
  document.dispatchEvent(new Event("page-shown"));
}

async function request(url, options) {
  if (busy) return;
  let wasRefused = true;
  busy = true;
  document.body.ariaBusy = "true";
  try {
    const { response, page } = await fetchPage(url, options);
    page.querySelector(".sheet") ? showSheet(page) : showPage(page, response.url);
    wasRefused = !response.ok;
  } catch (error) {
    showFailure(error.message);
  }
  busy = false;
  document.body.ariaBusy = null;
  document.dispatchEvent(new CustomEvent("answered", { detail: wasRefused }));
}

document.addEventListener("click", (event) => {
  // After the first click of two, another row's button may lie under the pointer.
  if (event.detail > 1 && event.target.closest("button")) event.preventDefault();
  if (event.target.matches("[data-keep]")) keepEditing();
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (link.matches("[data-sheet-link]")) {
    event.preventDefault();
    request(link.href);
  } else if (link.matches("dialog [data-cancel]")) {
    event.preventDefault();
    closeSheet();
  }
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.matches("[data-live]")) return;
  event.preventDefault();
  request(form.action, { method: "POST", body: fieldsOf(form, event.submitter) });
});

dialog.addEventListener("close", () => {
  if (dialog.open) return; // again, since this event was queued
  // After a refusal, the page behind the dialog shows what is no longer so.
  const isStale = dialog.querySelector("[data-stale]");
  dialog.replaceChildren();
  if (isStale) location.reload();
});
