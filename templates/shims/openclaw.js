export default {
  id: "memskills",
  register(api) {
    const sessions = new Map();
    const othersTurn = new Set();
    const send = (event, id, fields) => call({ event, session: id, folder: sessions.get(id).folder, ...fields });
    const modelOf = (ctx) => ({ provider: ctx.modelProviderId, model: ctx.modelId });

    // A prompt's hook is not told whether the owner sent it, so this goes by the list that OpenClaw itself goes by.
    const isOwners = (ctx) => {
      if (typeof ctx.senderIsOwner === "boolean") return ctx.senderIsOwner;
      const channel = (ctx.channel ?? ctx.messageProvider ?? "").toLowerCase();
      if (channel === "webchat") return true; // the gateway's own page and terminal, behind its token
      const sender = ctx.senderId ?? ctx.channelContext?.sender?.id;
      if (!sender) return !channel && !/:(direct|dm):/.test(ctx.sessionKey ?? "");
      const plain = (id) => String(id).trim().toLowerCase().replace(`${channel}:`, "").replace(/^\+/, "");
      const config = api.runtime?.config?.current?.() ?? api.config;
      return (config?.commands?.ownerAllowFrom ?? []).some((owner) => plain(owner) === plain(sender));
    };

    // Not a heartbeat, a scheduled job, a subagent, or a group in which others can write and read.
    const isUsers = (ctx) =>
      ctx.workspaceDir &&
      (ctx.trigger ?? "user") === "user" &&
      (ctx.inputProvenance?.kind ?? "external_user") === "external_user" &&
      !/:(subagent|group|channel):/.test(ctx.sessionKey ?? "");

    api.on("before_prompt_build", async ({ prompt, currentUserMessage, messages }, ctx) => {
      const { sessionId: id, runId: mark } = ctx;
      // Direct messages of several people can share a session, so each turn is judged by itself.
      if (!isUsers(ctx) || !isOwners(ctx)) return void othersTurn.add(id);
      othersTurn.delete(id);
      // A reset keeps the session's id, and empties its messages.
      if (!sessions.has(id) || !messages?.length) {
        sessions.set(id, { folder: ctx.workspaceDir });
        sessions.get(id).brief = (await send("start", id, { mark })).context;
      }
      const { context } = await send("prompt", id, { text: currentUserMessage ?? prompt, mark, ...modelOf(ctx) });
      return { appendSystemContext: sessions.get(id)?.brief, prependContext: context };
    });

    api.on("agent_end", async ({ messages }, ctx) => {
      const id = ctx.sessionId;
      if (othersTurn.delete(id) || !isUsers(ctx) || !sessions.has(id)) return;
      const turn = messages.slice(messages.findLastIndex(({ role }) => role === "user") + 1);
      const calls = turn.flatMap(({ content }) => content);
      for (const { toolName, toolCallId: mark, content, details } of turn) {
        const text = calls.find((block) => block?.id === mark)?.arguments?.command;
        const fields = { text, output: textOf(content), exit: details?.exitCode, mark, ...modelOf(ctx) };
        if (toolName === "exec") await send("command", id, fields);
      }
      const last = turn.at(-1);
      const text = last?.role === "assistant" ? textOf(last.content) : "";
      await send("reply", id, { text, mark: ctx.runId, ...modelOf(ctx) });
    });

    for (const hook of ["before_compaction", "before_reset", "session_end"])
      api.on(hook, async (_, { sessionId: id }) => {
        if (sessions.has(id)) await send("boundary", id);
      });

    // The next prompt then asks for the brief again.
    for (const hook of ["after_compaction", "session_start"])
      api.on(hook, (_, { sessionId: id }) => void sessions.delete(id));
  },
};
