// What the script tag and the address say about this page.
import { hash } from "./hash";

export interface Tag {
  /** ReadSense's origin. */
  server: string;
  course: string;
  /** The tag's `data-*` attributes, live. */
  data: DOMStringMap;
}

/** Query parameters that name the page in Moodle, WordPress, MediaWiki, Blackboard and ILIAS. */
const NAMING_PARAMETERS = "id chapterid pageid section p page page_id title content_id ref_id obj_id";
const DECK = ".reveal,#impress,.remark-slides-area";
const MAX_PAGE = 300;

export function pageOfAddress({ pathname, search, hash: fragment }: URL | Location, isDeck: boolean): string {
  const query = new URLSearchParams(search);
  const naming = NAMING_PARAMETERS.split(" ").flatMap((name) =>
    query.has(name) ? `${name}=${query.get(name)}` : [],
  );
  // "#/unit/2" is a route, while "#summary" is a place on the page and "#/2/1" a slide.
  const route = /^#!?\/[^?&=;]*[^?&=;\d/][^?&=;]*/.exec(isDeck ? "" : fragment) ?? "";
  // What follows a semicolon is a Java server's session id.
  return pathname.split(";")[0] + route + (naming.length ? `~${hash(`${naming}`).toString(36)}` : "");
}

export function pageName(tag: Tag): string {
  const name = tag.data.page || pageOfAddress(location, !!location.hash && !!document.querySelector(DECK));
  return name.length > MAX_PAGE ? `${name.slice(0, MAX_PAGE - 8)}~${hash(name).toString(36)}` : name;
}

/** `pageName`, worked out again only when the address has changed. */
export function pageNamer(tag: Tag): () => string {
  let address = "";
  let name = "";
  return () => {
    const current = location.href + tag.data.page;
    if (address !== current) name = pageName(tag);
    address = current;
    return name;
  };
}

/** Loads what tracker_js/entries/NAME.module.ts exports. */
export const loadModule = <Module>(tag: Tag, name: string): Promise<Module> =>
  import(`${tag.server}/static/built/tracker/${name}.module.js`);
