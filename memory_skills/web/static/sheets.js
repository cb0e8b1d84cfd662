// Forms open in a dialog and are sent in the background, so the list keeps its place.

import { fetchPage, fieldsOf, showFailure } from "./fetching.js";

export const dialog = document.querySelector("dialog");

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
  const focused = document.activeElement.id;
  const ticked = new Set([...document.querySelectorAll("[name=shown]:checked")].map((box) => box.value));
  document.querySelector("#page").replaceWith(page.querySelector("#page"));
  document.querySelector("#notices").replaceChildren(...page.querySelector("#notices").children);
  document.title = page.title;
  if (url !== location.href) {
    history.replaceState(null, "", url);
    scrollTo(0, 0);
  }
  for (const box of document.querySelectorAll("[type=checkbox][name=shown]")) box.checked = ticked.has(box.value);
  (document.getElementById(focused) ?? document.querySelector("#results"))?.focus({ preventScroll: true });
  document.dispatchEvent(new Event("page-shown"));
}

async function request(url, options) {
  try {
    const { response, page } = await fetchPage(url, options);
    page.querySelector(".sheet") ? showSheet(page) : showPage(page, response.url);
  } catch (error) {
    showFailure(error.message);
  }
}

document.addEventListener("click", (event) => {
  // After the first click of two, another row's button may lie under the pointer.
  if (event.detail > 1 && event.target.closest("button")) event.preventDefault();
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (link.matches("[data-sheet-link]")) {
    event.preventDefault();
    request(link.href);
  } else if (link.matches("dialog [data-cancel]")) {
    event.preventDefault();
    dialog.close();
  }
});

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.matches("[data-live]")) return;
  event.preventDefault();
  if (document.querySelector("[aria-busy]")) return;
  form.ariaBusy = "true";
  await request(form.action, { method: "POST", body: fieldsOf(form, event.submitter) });
  form.ariaBusy = null;
});

dialog.addEventListener("close", () => {
  if (dialog.open) return; // again, since this event was queued
  // After a refusal, the page behind the dialog shows what is no longer so.
  const isStale = dialog.querySelector("[data-stale]");
  dialog.replaceChildren();
  if (isStale) location.reload();
});
