// A form marked data-live is answered as you type, in the parts of the page marked data-live-part.

import { fetchPage, fieldsOf, showFailure } from "./fetching.js";
import { keepPlace } from "./rows.js";

const PAUSE_MS = 100;
let timer;
let latest = 0;

async function refresh(form) {
  const ticket = ++latest;
  const fields = fieldsOf(form);
  const isGet = form.method === "get";
  const url = isGet ? `${form.action}?${fields}` : form.action;
  try {
    const { response, page } = await fetchPage(url, isGet ? {} : { method: "POST", body: fields });
    if (ticket !== latest || !form.isConnected) return;
    if (!response.ok) throw new Error(page.querySelector("[role=alert]").textContent);
    const putBack = keepPlace();
    for (const part of document.querySelectorAll("[data-live-part]")) part.replaceWith(page.getElementById(part.id));
    document.querySelector("#notices [role=alert]")?.remove();
    history.replaceState(isGet ? null : [...fields], "", url);
    putBack();
  } catch (error) {
    showFailure(error.message);
  }
}

document.addEventListener("input", ({ target }) => {
  if (!target.form?.matches("[data-live]")) return;
  clearTimeout(timer);
  timer = setTimeout(refresh, PAUSE_MS, target.form);
});

document.addEventListener("submit", (event) => {
  if (!event.target.matches("[data-live]")) return;
  event.preventDefault();
  clearTimeout(timer);
  refresh(event.target);
});

// A prompt is kept out of the address, so Back and a reload get it from here.
for (const [name, value] of history.state ?? []) document.querySelector("[data-live]").elements[name].value = value;

// Someone may have typed before this script arrived.
const fields = [...document.querySelectorAll("[data-live] :is(input, textarea)")];
const typedInto = fields.find((field) => field.value !== field.defaultValue);
if (typedInto) refresh(typedInto.form);
