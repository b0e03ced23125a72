// See "Questions" in docs/wire-protocol.md.

export interface Feedback {
  choice: string;
  right_choice: string;
  explanation: string;
  block_key: string;
}

export interface Asked {
  id: number;
  text: string;
  choices: string[];
  feedback: Feedback | null;
}

export interface Sheet {
  steps: string[];
  count: number;
  rating: number | null;
  /** Empty until the reader has rated. */
  questions: Asked[];
}

export const unanswered = (sheet: Sheet): number =>
  sheet.count - sheet.questions.filter((question) => question.feedback).length;
