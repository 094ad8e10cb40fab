// Coming back after Reload or Back. The browser keeps a token and nothing else; the work stays on the server.

// Only while the tab is out of sight, or a duplicate of it would inherit the token and change this tab's work.
function keepToken(token) {
  try {
    const kept = sessionStorage.getItem("fourlens");
    if (token) sessionStorage.setItem("fourlens", token);
    else sessionStorage.removeItem("fourlens");
    return kept ?? "";
  } catch {
    return ""; // storage is blocked, as in some frames
  }
}

inTurn(async () => {
  const typed = question.value;
  const token = keepToken("");
  const keep = (hidden) => keepToken(hidden ? visit.token || token : "");
  // On the way to another site "pagehide" can come late, after a quick Back has already looked for the token.
  for (const leaving of ["beforeunload", "pagehide"]) addEventListener(leaving, () => keep(true));
  document.addEventListener("visibilitychange", () => keep(document.hidden));
  addEventListener("pageshow", ({ persisted }) => persisted && send("view"));
  const reply = await send("arrive", { token });
  if (typed) question.value = typed;
  if (reply?.view.running) Object.assign(visit, { running: RESUMED, heard: 0 });
  if (document.hidden) keep(true);
  paint();
});
watchModel();

let drafting = false;

question.addEventListener("input", async () => {
  if (drafting || !visit.token) return;
  drafting = true;
  for (let sent; sent !== question.value; ) {
    sent = question.value;
    await server.command({ action: "draft", token: visit.token, text: sent }).catch(() => null);
  }
  drafting = false;
});
