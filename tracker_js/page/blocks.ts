// Finds a page's blocks: paragraphs, headings, list items, figures, tables and code listings.
import { hash } from "../hash";
import { BREAKS, isElement, isText, MARKED, PRIVATE, UNREAD } from "./markup";
import { collapse, textOf, wordCount } from "./text";

export const FIGURE = 3;
export const TABLE = 4;

export interface Block {
  key: string;
  /** The block itself or, for a run of bare text, the element around it. */
  element: Element;
  /** The sibling nodes of a run of bare text. */
  run?: Node[];
  kind: number;
  level: number;
  text: string;
  textHash: number;
  repeat: number;
  words: number;
  authorId: string;
  topic: string;
}

const MAIN = "main,[role=main]";
const MEDIA = "img,svg,video,canvas,iframe,object,embed";
const CHROME =
  "nav,[role=navigation],[role=banner],[role=contentinfo],[role=search],[role=menu],[role=tablist],[role=toolbar],[role=timer],[aria-live][aria-atomic=true],ul[class*=nav],body>footer";
/** One run of text ends, and the next begins, at any element that is or holds one of these. */
const BOUNDARY = `${MARKED},${MAIN},${CHROME},${BREAKS},hr,blockquote,figure,section,article,aside,header,footer,summary,form,address,center`;
const LAYOUT_TABLE_CONTENT = `${MARKED},table,h1,h2,h3,h4`;
const KINDS: Record<string, number> = { li: 2, dt: 2, dd: 2, table: TABLE, pre: 5 };

/** What tells one picture from another: its description, or else the end of its address. */
const pictureName = (media: Element): string =>
  media.getAttribute("alt") ||
  (media.getAttribute("data-src") ?? media.getAttribute("src") ?? "").split("?")[0].slice(-60);

/** An author's label, as far as it fits a batch: 100 characters, and none that a database refuses. */
const label = (element: Element | null, name: string): string =>
  /^[^\0\p{Cs}]{0,100}/u.exec(element?.getAttribute(`data-readsense-${name}`) ?? "")?.[0] as string;

/** Fills `blocks` in document order. It pauses after each step, so that the caller can let the page breathe. */
export function* findBlocks(body: Element, blocks: Block[]): Generator<void> {
  const repeats = new Map<number, number>();
  const authorIds = new Set<string>();
  const hasMain = body.querySelector(MAIN);
  const hasTopics = document.querySelector("[data-readsense-topic]");

  function add(element: Element, text: string, run?: Node[]): void {
    const media = !text && (element.matches(MEDIA) ? element : element.querySelector(MEDIA));
    const name = element.localName;
    const level = +(/^h([1-6])$/.exec(name)?.[1] ?? 0);
    const inItem = name === "p" && element.parentElement?.localName === "li";
    const textHash = hash(media ? collapse(pictureName(media)) : text);
    const repeat = repeats.get(textHash) ?? 0;
    const mark = run ? "" : label(element, "block");
    // An id that is used twice names the first of its blocks.
    const authorId = authorIds.has(mark) ? "" : mark;
    authorIds.add(mark);
    repeats.set(textHash, repeat + 1);
    blocks.push({
      key: authorId || `~${textHash.toString(16)}.${repeat}`,
      element,
      run,
      kind: !text || name === "figure" ? FIGURE : level ? 1 : inItem ? 2 : (KINDS[name] ?? 0),
      level: text ? level : 0,
      text,
      textHash,
      repeat,
      words: text ? wordCount(text) : 0,
      authorId,
      topic: label(hasTopics && element.closest("[data-readsense-topic]"), "topic"),
    });
  }

  /** Adds the element's own text, or the given run of it; failing that, its pictures. */
  function addContent(element: Element, run?: Node[]): void {
    const nodes = run ?? [element];
    const text = textOf(nodes);
    if (text) {
      add(element, text, run);
      return;
    }
    for (const node of nodes.filter(isElement)) {
      for (const media of node.matches(MEDIA) ? [node] : node.querySelectorAll(MEDIA)) {
        if (!media.closest(`${PRIVATE},button,svg *`)) add(media, "");
      }
    }
  }

  function* walk(element: Element, inMain: boolean): Generator<void> {
    if (element.matches(PRIVATE)) return;
    const isMain = inMain || element.matches(MAIN);
    const name = element.localName;
    if (element.matches(MARKED)) {
      add(element, textOf([element]));
    } else if (element.matches(CHROME) || name === "button" || !(isMain || element.querySelector(MAIN))) {
      for (const marked of element.querySelectorAll(MARKED)) {
        if (!marked.closest(PRIVATE) && !marked.parentElement?.closest(MARKED)) yield* walk(marked, true);
      }
    } else if (name === "pre" || (name === "table" && !element.querySelector(LAYOUT_TABLE_CONTENT))) {
      addContent(element);
    } else if (element.matches(UNREAD) || !element.querySelector(`${BOUNDARY},br+br`)) {
      addContent(element);
    } else {
      let run: Node[] = [];
      const endRun = () => {
        if (run.length && isMain) addContent(element, run);
        run = [];
      };
      for (let node = element.firstChild; node; node = node.nextSibling) {
        if (isElement(node) && (node.matches(BOUNDARY) || node.querySelector(BOUNDARY))) {
          endRun();
          yield* walk(node, isMain);
        } else if (node.nodeName === "BR" && run.filter(isSolid).pop()?.nodeName === "BR") {
          endRun();
        } else if (run.length || isSolid(node)) {
          run.push(node);
        }
        yield;
      }
      endRun();
    }
  }

  yield* walk(body, !hasMain);
}

const isSolid = (node: Node): boolean => isElement(node) || (isText(node) && /\S/.test(node.data));
