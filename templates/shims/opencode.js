const FILE_TOOLS = ["read", "edit", "multiedit", "write", "patch", "apply_patch"];

// For OpenCode 1.
const server = async ({ client, directory }) => {
  const sessions = new Map();
  let ending = Promise.resolve();
  const models = new Map();
  const send = (event, session, fields) => call({ event, session, folder: directory, ...models.get(session), ...fields });
  const modelOf = (named) => ({ provider: named?.providerID, model: named?.modelID });
  const toast = (message) => message && client.tui?.showToast({ body: { message, variant: "info" } }).catch(() => {});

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

// For OpenCode 2.
async function setup(ctx) {
  if (!ctx.session?.hook) return;
  const sessions = new Map();
  const waiting = new Map(); // prompts that the model has not seen, by message
  let ending = Promise.resolve();
  const send = (event, session, fields) =>
    call({ event, session, folder: ctx.location.directory, ...sessions.get(session)?.model, ...fields });
  const later = (step) => (ending = ending.then(step).catch(() => {}));

  async function start(id, mark) {
    const { context } = await send("start", id, { mark });
    sessions.set(id, { ...sessions.get(id), brief: context, loaded: new Map() });
  }

  async function endTurn(id) {
    const session = sessions.get(id);
    const reply = session.reply;
    session.reply = undefined;
    if (reply) await send("reply", id, reply);
  }

  await ctx.session.hook("prompt", async ({ sessionID, messageID, prompt, metadata }) => {
    // A subagent's prompts come from the agent, so its session stays unknown.
    const info = sessions.has(sessionID) ? {} : await ctx.session.get({ sessionID }).catch(() => ({}));
    if (!info.parentID) waiting.set(messageID, metadata?.schedule ? "" : prompt.text);
  });

  // Runs before every model call, and nothing that it adds is stored. Only here is a prompt's model known.
  await ctx.session.hook("context", async ({ sessionID, model, system, messages }) => {
    await ending;
    for (const { id } of messages.filter((message) => waiting.has(message.id))) {
      const text = waiting.get(id);
      waiting.delete(id);
      await (sessions.has(sessionID) ? endTurn(sessionID) : start(sessionID, id));
      sessions.get(sessionID).model = { provider: model.providerID, model: model.id };
      const { context } = await send("prompt", sessionID, { text, mark: id, may_be_command: true });
      if (context) sessions.get(sessionID).loaded.set(id, context);
    }
    const { brief, loaded } = sessions.get(sessionID) ?? {};
    if (brief) system.push({ type: "text", text: brief });
    messages.forEach((message, place) => {
      const text = loaded?.get(message.id);
      if (text) messages[place] = { ...message, content: [...message.content, { type: "text", text }] };
    });
  });

  await ctx.tool.hook("execute.after", async (use) => {
    const { tool, sessionID, id, input, result } = use;
    if (!result || (tool !== "shell" && !FILE_TOOLS.includes(tool))) return;
    const content = typeof result.content === "string" ? [{ type: "text", text: result.content }] : (result.content ?? []);
    const fields = { tool_input: input, mark: id, agent_id: sessions.has(sessionID) ? undefined : sessionID };
    if (tool === "shell") Object.assign(fields, { text: input?.command, output: content[0]?.text, exit: result.metadata?.exit });
    const { context } = await send(tool === "shell" ? "command" : "tool", sessionID, fields);
    if (context) use.result = { ...result, content: [...content, { type: "text", text: context }] };
  });

  function hear({ id: mark, type, data }) {
    const id = data?.sessionID;
    const session = sessions.get(id);
    if (!session) return;
    if (type === "session.text.ended" && data.text.trim()) {
      const before = session.reply?.mark === data.assistantMessageID ? `${session.reply.text}\n` : "";
      session.reply = { text: before + data.text, mark: data.assistantMessageID };
    }
    if (/^session\.execution\.(succeeded|failed|interrupted)$/.test(type)) later(() => endTurn(id));
    if (type === "session.compaction.started") later(() => send("boundary", id));
    if (type === "session.compaction.ended") later(() => start(id, mark));
  }

  const listening = new AbortController();
  (async () => {
    for await (const event of ctx.event.subscribe({ signal: listening.signal })) hear(event);
  })().catch(() => {});

  return async () => {
    await ending;
    listening.abort();
    await Promise.all([...sessions.keys()].map((id) => endTurn(id).then(() => send("boundary", id))));
  };
}

export default { id: "memskills", server, setup };
