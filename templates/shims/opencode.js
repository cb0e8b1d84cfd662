export const Memskills = async ({ client, directory }) => {
  const sessions = new Map();
  let ending = Promise.resolve();
  const models = new Map();
  const send = (event, session, fields) => call({ event, session, folder: directory, ...models.get(session), ...fields });
  const modelOf = (named) => ({ provider: named?.providerID, model: named?.modelID });
  const toast = (message) => message && client.tui?.showToast({ body: { message, variant: "info" } }).catch(() => {});
  const FILE_TOOLS = ["read", "edit", "multiedit", "write", "patch", "apply_patch"];

  // A subagent's prompts come from the agent, so its session stays unknown.
  async function open(id, mark) {
    const info = await client.session.get({ path: { id } }).catch(() => ({}));
    if (!info.data?.parentID) await start(id, mark);
  }

  async function start(id, mark) {
    const { context, notice } = await send("start", id, { mark });
    sessions.set(id, { brief: context });
    toast(notice);
  }

  async function endTurn(id) {
    const messages = await client.session.messages({ path: { id } });
    const last = messages.data?.at(-1);
    if (last?.info.role !== "assistant" || last.info.summary === true) return;
    await send("reply", id, { text: textOf(last.parts), mark: last.info.id, ...modelOf(last.info) });
  }

  return {
    // A command becomes a prompt made of its template. The note is stored with it, so a transcript has it too.
    "command.execute.before": async ({ arguments: typed }, { parts }) => {
      for (const part of parts) part.metadata = { ...part.metadata, memskills: { typed } };
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      await ending;
      if (!sessions.has(sessionID)) await open(sessionID, message.id);
      if (!sessions.has(sessionID) || !parts.length) return;
      models.set(sessionID, modelOf(message.model));
      const text = parts.find((part) => part.metadata?.memskills)?.metadata.memskills.typed ?? textOf(parts);
      const { context, notice } = await send("prompt", sessionID, { text, mark: message.id });
      toast(notice);
      const id = `${parts.at(-1).id}m`;
      if (context) parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text: context });
    },
    // Runs before every model call, so the brief is kept here.
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      await ending;
      const brief = sessions.get(sessionID)?.brief;
      if (brief) system.push(brief);
    },
    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      if (tool !== "bash" && !FILE_TOOLS.includes(tool)) return;
      // A subagent gets the facts of its files, and teaches nothing.
      const fields = { tool_input: args, mark: callID, agent_id: sessions.has(sessionID) ? undefined : sessionID };
      if (tool === "bash") Object.assign(fields, { text: args?.command, output: result.output, exit: result.metadata?.exit });
      const { context, notice } = await send(tool === "bash" ? "command" : "tool", sessionID, fields);
      toast(notice);
      if (context) result.output += `\n${context}`;
    },
    "experimental.session.compacting": async ({ sessionID }) => {
      if (sessions.has(sessionID)) await send("boundary", sessionID);
    },
    event: async ({ event }) => {
      const id = event.properties?.sessionID;
      const step = { "session.idle": () => endTurn(id), "session.compacted": () => start(id, event.id) }[event.type];
      if (step && sessions.has(id)) ending = ending.then(step).catch(() => {});
    },
    dispose: async () => {
      await ending;
      await Promise.all([...sessions.keys()].map((id) => send("boundary", id)));
    },
  };
};
