// All of a page's style sheets as one text.
import { attempt } from "../guard";
import { download, embedCssUrls } from "./assets";

async function sheetCss(sheet: CSSStyleSheet | null): Promise<string> {
  if (!sheet || sheet.disabled) return "";
  const base = sheet.href ?? document.baseURI;
  // Rules from another site cannot be read, but its file often can.
  const rules = attempt(() => Array.from(sheet.cssRules));
  const imported = await Promise.all(
    (rules ?? []).filter((rule) => rule instanceof CSSImportRule).map((rule) => sheetCss(rule.styleSheet)),
  );
  const own = rules
    ? rules.map((rule) => (rule instanceof CSSImportRule ? "" : rule.cssText)).join("\n")
    : await download(base).then(
        (file) => file.text(),
        () => "",
      );
  const css = [...imported, await embedCssUrls(own, base)].join("\n");
  return sheet.media.length ? `@media ${sheet.media.mediaText} {\n${css}\n}` : css;
}

export const pageCss = async (): Promise<string> =>
  (await Promise.all([...document.styleSheets, ...document.adoptedStyleSheets].map(sheetCss))).join("\n");
