// Written by `memskills init`, and removed by `memskills uninstall`.
import { execFile } from "node:child_process";

const MEMSKILLS = ["memskills"];

// Never throws: a memory that fails must not break the agent.
function call(event) {
  return new Promise((resolve) => {
    const child = execFile(MEMSKILLS[0], MEMSKILLS.slice(1), { timeout: 10000, windowsHide: true }, (_, reply) =>
      resolve(reply),
    );
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(event));
  })
    .then((reply) => JSON.parse(reply))
    .catch(() => ({}));
}

function textOf(parts) {
  if (typeof parts === "string") return parts;
  const said = (parts ?? []).filter((part) => part.type === "text" && !part.synthetic);
  return said.map((part) => part.text).join("\n");
}
