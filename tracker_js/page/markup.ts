// What a page's mark-up says about its parts. Only tags and attributes count, never styles, so that a page
// has the same blocks at every screen width.

export const MARKED = "[data-readsense-block]";

/** Never read, whatever is marked inside. */
export const PRIVATE =
  "[data-readsense-ignore],input,textarea,select,[contenteditable]:not([contenteditable=false]),[role=textbox]";

/** Text that is not there to be read: code for the browser, controls, and doubles for screen readers. */
export const UNREAD = `${PRIVATE},script,style,noscript,button,svg,video,audio,canvas,iframe,object,rt,.sr-only,.visually-hidden,.accesshide,.katex-mathml,mjx-assistive-mml`;

/** Elements whose text starts on a line of its own. */
export const BREAKS = "p,div,h1,h2,h3,h4,h5,h6,li,dt,dd,pre,td,th,caption,figcaption";

export const isText = (node: Node): node is Text => node.nodeType === 3;
export const isElement = (node: Node): node is Element => node.nodeType === 1;
