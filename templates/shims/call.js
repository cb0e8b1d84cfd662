// Written by `memskills init`, and removed by `memskills uninstall`.
import { spawn } from "node:child_process";

const MEMSKILLS = ["memskills"];

// Never throws: a memory that fails must not break the agent.
function call(event) {
  return new Promise((resolve) => {
    // In a process group of its own, since `opencode run` ends its group just as the last reply is being sent.
    const options = { detached: process.platform !== "win32", windowsHide: true, stdio: ["pipe", "pipe", "ignore"] };
    const child = spawn(MEMSKILLS[0], MEMSKILLS.slice(1), options);
    let reply = "";
    const timer = setTimeout(() => child.kill(), 10000);
    const finish = () => {
      clearTimeout(timer);
      resolve(reply);
    };
    child.on("error", finish).on("close", finish);
    child.stdout.on("data", (chunk) => (reply += chunk));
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
