// What the dialog shows at each step.
import { listen } from "../guard";
import { type Child, element } from "../panel/dom";
import type { Asked, Feedback, Sheet } from "./sheet";

export interface Actions {
  picked: Map<number, string>;
  signIn(): void;
  rate(step: number): void;
  rateAgain(): void;
  answer(): void;
  reread(blockKey: string): void;
  close(): void;
}

export interface Step {
  title: string;
  content: Node[];
}

function button(style: string, action: () => void, ...label: Child[]): HTMLButtonElement {
  const made = element("button", { type: "button", class: style }, ...label);
  listen(made, "click", action);
  return made;
}

const note = (...text: Child[]) => element("p", { class: "note" }, ...text);
const choices = (...buttons: Child[]) => element("div", { class: "choices" }, ...buttons);

export const signInStep = (actions: Actions): Step => ({
  title: "Sign in to answer",
  content: [
    note("Signing in does not turn recording on."),
    choices(button("choice", () => actions.signIn(), "Sign in to ReadSense")),
  ],
});

export const ratingStep = (sheet: Sheet, actions: Actions): Step => ({
  title: "How well did you understand this reading?",
  content: [
    ...sheet.steps.map((label, index) =>
      button("option", () => actions.rate(index + 1), element("b", {}, `${index + 1}`), " ", label),
    ),
    note(
      sheet.count
        ? "The questions come next. Course staff see your rating and answers"
        : "Course staff see your rating",
      ", whether or not your reading is recorded.",
    ),
  ],
});

export function answerStep(sheet: Sheet, actions: Actions): Step {
  const open = sheet.questions.filter(({ feedback }) => !feedback);
  const form = element(
    "form",
    {},
    open.length === sheet.count && yourRating(sheet, actions),
    ...open.map((question) => fieldset(question, actions.picked)),
    note("Your first answers stand."),
    choices(element("button", { class: "choice" }, "Send answers")),
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    actions.answer();
  });
  return { title: open.length > 1 ? `${open.length} questions` : "One question", content: [form] };
}

export function resultStep(sheet: Sheet, actions: Actions): Step {
  const right = sheet.questions.filter(({ feedback }) => feedback?.choice === feedback?.right_choice);
  return {
    title: sheet.count ? `You got ${right.length} of ${sheet.count} right` : "Thank you",
    content: [
      ...(sheet.count ? [] : [yourRating(sheet, actions)]),
      ...sheet.questions.map(({ text, feedback }) => result(text, feedback as Feedback, actions)),
      choices(button("choice", () => actions.close(), "Back to the reading")),
    ],
  };
}

const yourRating = (sheet: Sheet, actions: Actions) =>
  note(
    `You said: “${sheet.steps[(sheet.rating as number) - 1]}”. `,
    button("link", () => actions.rateAgain(), "Change"),
  );

function fieldset({ id, text, choices }: Asked, picked: Map<number, string>): HTMLElement {
  const labels = choices.map((choice) => {
    const radio = element("input", { type: "radio", name: `question-${id}`, required: "" });
    radio.checked = picked.get(id) === choice;
    listen(radio, "change", () => picked.set(id, choice));
    return element("label", { class: "option" }, radio, element("span", { dir: "auto" }, choice));
  });
  return element("fieldset", {}, element("legend", { dir: "auto" }, text), ...labels);
}

function result(text: string, feedback: Feedback, actions: Actions): HTMLElement {
  const isRight = feedback.choice === feedback.right_choice;
  const line = (label: string, choice: string) =>
    element("p", {}, element("b", {}, label), " ", element("bdi", {}, choice));
  return element(
    "section",
    { class: isRight ? "result right" : "result" },
    element("h3", { dir: "auto" }, text),
    line(isRight ? "✓ Right:" : "✗ You chose:", feedback.choice),
    !isRight && line("The answer:", feedback.right_choice),
    feedback.explanation && element("p", { dir: "auto" }, feedback.explanation),
    !isRight && button("link", () => actions.reread(feedback.block_key), "Reread the paragraph"),
  );
}
