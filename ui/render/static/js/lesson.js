// The Lesson tab: it sends a teacher's changes to ui/web/lesson_desk.py, and presents, saves or prints the result.

const DRAFT_MILLISECONDS = 400;
const AWAKE_MILLISECONDS = Math.min(60000, root.dataset.keepMinutes * 15000);
const lessonPanel = one("[data-part=lesson]");

const tellLesson = (action, details = {}) => receive(server.lesson({ action, ...address(), ...details }));

function lessonDetails({ dataset: { entry, turn, text }, value }) {
  return { entry: Number(entry ?? 0), turn: Number(turn ?? 0), text: text ?? value ?? "" };
}

function printHandout({ text }) {
  document.querySelector("iframe.handout")?.remove();
  const frame = Object.assign(document.createElement("iframe"), { className: "handout", title: "Handout", srcdoc: text });
  frame.style.cssText = "position: fixed; width: 0; height: 0; border: 0; visibility: hidden";
  frame.addEventListener("load", () => frame.contentWindow.print());
  document.body.append(frame);
}

// The buttons stay where they are when a run moves, so the focus has to follow it.
function followMove(action, from) {
  const row = all(".entry")[from + (action === "up" ? -1 : 1)];
  (one(`[data-lesson=${action}]:enabled`, row) ?? one(".entry-tools :enabled", row)).focus();
}

const presentOneRun = actions.present;

Object.assign(actions, {
  lesson(button) {
    const [action, details] = [button.dataset.lesson, lessonDetails(button)];
    say("");
    inTurn(async () => {
      const reply = await tellLesson(action, details);
      if (!reply || reply.refusal) return;
      if (reply.deck) startShow(reply.deck, button);
      if (action === "show") openTab("Compare");
      if (action === "up" || action === "down") followMove(action, details.entry);
    });
  },
  present(button) {
    if (!visit.deck) return presentOneRun(button);
    inTurn(async () => {
      const reply = await tellLesson("present_run");
      if (reply?.deck) startShow(reply.deck, button);
    });
  },
});

// What is being typed goes too, so that a reload loses none of it.
let lessonDraft;

lessonPanel.addEventListener("input", ({ target }) => {
  clearTimeout(lessonDraft);
  if (target.dataset.lesson === "answer") return; // half an answer would undo the teacher's own marks
  const fields = { action: target.dataset.lesson, ...address(), ...lessonDetails(target) };
  lessonDraft = setTimeout(() => inTurn(() => server.lesson(fields).catch(() => null)), DRAFT_MILLISECONDS);
});

lessonPanel.addEventListener("change", ({ target }) => {
  clearTimeout(lessonDraft);
  const [action, details] = [target.dataset.lesson, lessonDetails(target)];
  target.defaultValue = target.value;
  shownParts.delete("lesson");
  inTurn(async () => {
    const reply = await tellLesson(action, details);
    if (!reply?.refusal) return;
    target.focus(); // which keeps it as it is, until it has been put right
    target.value = details.text;
  });
});

// The server forgets an idle tab. One that holds an unsaved lesson, or is presenting, is not idle.
setInterval(() => {
  server.command({ action: "awake", token: visit.token, number: Number(Boolean(currentSlide())) }).catch(() => null);
}, AWAKE_MILLISECONDS);
