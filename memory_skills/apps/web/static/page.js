// Every form works without scripts. These save reloads, and add keys and live search.

import { fetchPage, showFailure } from "./fetching.js";
import "./keys.js";
import "./live.js";

// The cookie has taken over, and the token should not be in a bookmark or on a shared screen.
const { root } = document.body.dataset;
const address = new URL(location);
if (address.searchParams.has("token")) {
  address.searchParams.delete("token");
  if (!address.pathname.startsWith(root)) address.pathname = root + address.pathname;
  history.replaceState(null, "", address);
  localStorage.setItem("root", root);
}

const narrow = matchMedia("(max-width: 46rem)");

function foldFilters() {
  document.querySelector(".filters")?.toggleAttribute("open", !narrow.matches);
}

/** The slow checks, which the page does not wait for. */
async function check() {
  const health = document.querySelector("#health[data-check]");
  try {
    if (health) health.replaceWith((await fetchPage(health.dataset.check)).page.querySelector("#health, .sheet"));
  } catch (error) {
    showFailure(error.message);
  }
}

narrow.addEventListener("change", foldFilters);
document.addEventListener("page-shown", foldFilters);
document.addEventListener("page-shown", check);
document.dispatchEvent(new Event("page-shown"));

document.addEventListener("click", ({ target }) => {
  target.closest("[data-dismiss]")?.closest(".notice").remove();
});

document.addEventListener("animationend", ({ target }) => target.matches(".notice") && target.remove());
