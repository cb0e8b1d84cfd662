// Asking the server for a page without leaving this one.

const STOPPED = "The server does not answer. Start `memskills ui` again, and open the address that it prints.";

/** Resolves to the response and its page. Rejects with a message for the user. */
export async function fetchPage(url, options = {}) {
  const response = await fetch(url, options).catch(() => Promise.reject(new Error(STOPPED)));
  const text = await response.text();
  if (!response.headers.get("content-type")?.startsWith("text/html")) throw new Error(text);
  const page = new DOMParser().parseFromString(text, "text/html");
  if (response.status === 403) throw new Error(page.querySelector("main p").textContent);
  return { response, page };
}

export function fieldsOf(form, submitter) {
  return new URLSearchParams(new FormData(form, submitter));
}

/** In the open sheet if there is one, which keeps what was typed into it. */
export function showFailure(message) {
  const line = Object.assign(document.createElement("p"), { textContent: message, role: "alert" });
  const heading = document.querySelector("#sheet-title");
  if (heading) {
    heading.parentElement.querySelector(".banner")?.remove();
    line.className = "banner warning";
    heading.after(line);
  } else {
    line.className = "notice";
    document.querySelector("#notices").replaceChildren(line);
  }
}
