// Going on from a run: a follow-up, the same question again, a what-if, or a new case.

const editor = one(".fork-editor");
const editorFields = one("form", editor).elements;
const editing = { step: null, texts: {} }; // which step, and what each of its parts says so far

Object.assign(actions, {
  askAgain: () => startRun({ again: true }),
  async newCase() {
    await change("new_case");
    one("#follows").checked = true;
    question.focus();
    paint();
  },
  async showTurn({ dataset: { turn, fork = "0" } }) {
    await change("show", { number: turn, fork });
    forgetChoices(fork !== "0");
    paint();
  },
  whatIf(button) {
    const [step, trace] = [button.closest(".step"), button.closest(".trace")];
    const parts = button.dataset.edits.split(" ");
    editing.step = { paradigm: trace.dataset.paradigm, step: button.dataset.step, in_branch: "branch" in trace.dataset };
    editing.texts = Object.fromEntries(parts.map((part) => [part, one(`.${part} > p`, step)?.textContent ?? ""]));
    editor.dataset.hue = trace.dataset.hue;
    one("h2", editor).textContent = `${one("h3", trace).textContent}, step ${button.dataset.step}: what if it said…`;
    one(".fork-action", editor).textContent = one(".action code", step)?.textContent ?? "";
    for (const radio of editorFields.part) radio.closest("label").hidden = !parts.includes(radio.value);
    editorFields.part.value = parts[0];
    editorFields.text.value = editing.texts[parts[0]];
    openDialog(editor);
  },
});

editor.addEventListener("input", ({ target }) => {
  if (target.name === "part") editorFields.text.value = editing.texts[target.value];
  else editing.texts[editorFields.part.value] = target.value;
});

editorFields.text.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault(); // a step is one line
  one(".primary", editor).click();
});

editor.addEventListener("close", () => {
  if (!editor.returnValue) return;
  startRun({ what_if: { ...editing.step, part: editorFields.part.value, text: editorFields.text.value } });
  one(".ask").scrollIntoView({ block: "nearest" });
  paint();
  one("#stop").focus({ preventScroll: true }); // the step's own button has gone
});

painters.push(() => {
  const follows = one(".card") && one("#follows").checked;
  question.placeholder = follows ? "Ask a follow-up" : one(".sheet") ? "Ask about this page" : "Ask anything";
});
one("#follows").addEventListener("change", paint);
