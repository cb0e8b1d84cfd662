export default {
  id: "memskills",
  register(api) {
    const sessions = new Map();
    const send = (event, id, fields) => call({ event, session: id, folder: sessions.get(id).folder, ...fields });
    const modelOf = (ctx) => ({ provider: ctx.modelProviderId, model: ctx.modelId });

    // Not a heartbeat, a scheduled job, a subagent, or a group in which others can write and read.
    const isUsers = (ctx) =>
      ctx.workspaceDir &&
      (ctx.trigger ?? "user") === "user" &&
      (ctx.inputProvenance?.kind ?? "external_user") === "external_user" &&
      !/:(subagent|group|channel):/.test(ctx.sessionKey ?? "");

    api.on("before_prompt_build", async ({ prompt, currentUserMessage, messages }, ctx) => {
      if (!isUsers(ctx)) return;
      const { sessionId: id, runId: mark } = ctx;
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
      if (!isUsers(ctx) || !sessions.has(id)) return;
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
