// A copy of the body with its blocks marked, its pictures embedded, and nothing that runs or was typed.
import type { Block } from "../page/blocks";
import { isElement, isText, PRIVATE } from "../page/markup";
import { embedCssUrls, embedPicture, greyBox, redraw } from "./assets";
import { unfoldSlides } from "./slides";

const MARK = "data-readsense-block";
const LEFT_OUT = "script,style,link,meta,base,noscript,template,source,track,audio,input[type=hidden]";
const PICTURED = "img,canvas,video,iframe,object,embed";
const LEFT_OUT_ATTRIBUTE =
  /^(on.*|value|checked|selected|src|srcset|srcdoc|sizes|loading|poster|data|action|nonce)$/;

export async function copyPage(blocks: Block[]): Promise<string> {
  // Nothing loads or runs in a document that has no window.
  const inert = document.implementation.createHTMLDocument();
  const copies = new Map<Node, Node>();
  const embeddings: Promise<void>[] = [];

  function copyAttributes(from: Element, to: Element): void {
    for (const attribute of from.attributes) {
      const { name } = attribute;
      // Links can hold session keys. Those within an SVG picture are part of its drawing.
      const isLink = attribute.localName === "href" && !attribute.value.startsWith("#");
      const isDataOfPrivate =
        from.matches(PRIVATE) &&
        !/^(class|id|style|type|rows|cols|size|data-readsense-ignore|contenteditable)$/.test(name);
      if (name === MARK || LEFT_OUT_ATTRIBUTE.test(name) || isDataOfPrivate) continue;
      const copy = attribute.cloneNode() as Attr;
      if (isLink) copy.value = "#";
      to.setAttributeNodeNS(copy);
      if (name === "style" && copy.value.includes("url(")) {
        embeddings.push(embedCssUrls(copy.value, document.baseURI).then((css) => to.setAttribute(name, css)));
      }
    }
  }

  function copyPicture(original: HTMLElement): Element {
    const image = inert.createElement("img");
    const { offsetWidth: width, offsetHeight: height } = original;
    copyAttributes(original, image);
    // The embedded picture can have another size than the original, and other elements have their own rules.
    const isSized = original instanceof HTMLImageElement ? original.naturalWidth > 0 : true;
    const used = getComputedStyle(original);
    const ratio = `${used.width}/${used.height}`.replaceAll("px", "");
    if (isSized && width) addStyle(image, `width:${used.width};height:auto;aspect-ratio:${ratio}`);
    const picture =
      original instanceof HTMLImageElement
        ? embedPicture(original)
        : Promise.resolve(
            original instanceof HTMLCanvasElement && redraw(original, original.width, original.height),
          );
    embeddings.push(picture.then((url) => image.setAttribute("src", url || greyBox(width, height))));
    return image;
  }

  function copyElement(original: Element): Element {
    const copy = inert.createElementNS(original.namespaceURI, original.localName.replace(/^.*:/, ""));
    copyAttributes(original, copy);
    if (original.matches(PRIVATE)) {
      const { width, height } = original.getBoundingClientRect();
      addStyle(copy, `box-sizing:border-box;width:${width}px;height:${height}px`);
    } else {
      copyChildren(original, copy);
    }
    return copy;
  }

  function copyChildren(from: Element, to: Element): void {
    for (const node of from.childNodes) {
      let copy: Node | undefined;
      if (isText(node)) copy = inert.createTextNode(node.data);
      else if (isElement(node) && !node.matches(LEFT_OUT)) {
        copy =
          node.matches(PICTURED) && !node.matches(PRIVATE)
            ? copyPicture(node as HTMLElement)
            : copyElement(node);
      }
      if (!copy) continue;
      copies.set(node, to.appendChild(copy));
    }
  }

  copyChildren(document.body, inert.body);
  unfoldSlides(blocks, copies);
  for (const { element, run, key } of blocks) {
    let marked = copies.get(element) as Element | undefined;
    if (run || element === document.body) {
      const nodes = Array.from(run ?? element.childNodes).flatMap((node) => copies.get(node) ?? []);
      marked = inert.createElement("span");
      (nodes[0] as ChildNode).before(marked);
      marked.append(...nodes);
    }
    marked?.setAttribute(MARK, key);
  }
  await Promise.all(embeddings);
  return inert.body.innerHTML;
}

function addStyle(element: Element, css: string): void {
  element.setAttribute("style", `${element.getAttribute("style") ?? ""};${css}`);
}
