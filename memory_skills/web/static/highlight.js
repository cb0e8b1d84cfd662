// Paints the words that matched without touching the text, so that no markup is ever built from a fact.

function rangesIn(element) {
  const text = element.firstChild;
  const words = element.dataset.words.split(" ").filter((word) => word && !word.startsWith("("));
  if (!text || !words.length) return [];
  const start = "wholeWords" in element.dataset ? "\\b" : "";
  const escaped = words.map((word) => word.replace(/(?<=\w{4})s$/, "").replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const pattern = new RegExp(escaped.map((word) => (/^\w/.test(word) ? start + word : word)).join("|"), "gi");
  return [...text.data.matchAll(pattern)].map(({ 0: found, index }) => {
    const range = new Range();
    range.setStart(text, index);
    range.setEnd(text, index + found.length);
    return range;
  });
}

export function highlightMatches() {
  CSS.highlights?.set("match", new Highlight(...[...document.querySelectorAll("[data-words]")].flatMap(rangesIn)));
}
