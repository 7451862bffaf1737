/** Markdown to DOM. A model's HTML is shown as text, and its images are never loaded. */

import DOMPurify from "dompurify";
import hljs from "highlight.js/lib/common";
import { Marked, type Token } from "marked";

const FILE = String.raw`(?:[A-Za-z]:)?[\w@.~/\\-]*[\w-]\.[A-Za-z]\w{0,9}`;
const LINE = String.raw`:\d+(?::\d+|-\d+)?`;
const PLACE_IN_TEXT = new RegExp(String.raw`(?<![\w@.~/\\:-])${FILE}${LINE}`, "g");
/** Without a line it takes a slash to tell a path from `object.field`. */
const PLACE_IN_CODE = new RegExp(`^(?:${FILE}${LINE}|(?=.*/)${FILE})$`);
const HAS_SCHEME = /^[a-z][a-z\d+-]+:(?!\d)|^\/\/|^#/i;

const escaped = (text: string) => text.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);

const placeLink = (place: string, html: string) =>
  `<a href="#" data-place="${escaped(place)}" title="${escaped(place)}">${html}</a>`;

const markdown = new Marked({
  renderer: {
    html: ({ text, block }) => (block ? `<p class="raw">${escaped(text)}</p>` : escaped(text)),
    image: ({ text, href }) => escaped(`[image${text && `: ${text}`}] ${href.slice(0, 200)}`),
    checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
    text(token) {
      // After a tag such as <script>, marked would pass the text through unescaped.
      return "escaped" in token && token.escaped ? escaped(token.text) : false;
    },
    link({ href, tokens }) {
      const html = this.parser.parseInline(tokens);
      if (/^https?:\/\//i.test(href)) {
        return `<a href="${escaped(href)}" title="${escaped(href)}">${html}</a>`;
      }
      const place = href.replace(/^file:\/\/(?=\/)/, "").replaceAll("%20", " ");
      return HAS_SCHEME.test(place) ? html : placeLink(place, html);
    },
    code({ text, lang }) {
      const language = lang?.split(/\s/, 1)[0] ?? "";
      const html = hljs.getLanguage(language)
        ? hljs.highlight(text, { language }).value
        : escaped(text);
      return `<div class="code"><pre><code>${html}</code></pre></div>`;
    },
  },
});

const ALLOWED = {
  ALLOWED_TAGS: `a blockquote br code del div em h1 h2 h3 h4 h5 h6 hr li ol p pre span strong
    table tbody td th thead tr ul`.split(/\s+/),
  ALLOWED_ATTR: ["align", "class", "data-place", "href", "start", "title"],
  ADD_URI_SAFE_ATTR: ["align", "start"],
  ALLOWED_URI_REGEXP: /^(?:https?:|#$)/i,
  RETURN_DOM_FRAGMENT: true as const,
};

export function blocksOf(source: string): Token[] {
  return markdown.lexer(source).filter(({ type }) => type !== "space" && type !== "def");
}

export function draw(block: Token): Element {
  const fragment = DOMPurify.sanitize(markdown.parser([block]), ALLOWED);
  const element = fragment?.firstElementChild;
  if (!fragment || !element) return document.createElement("p");
  linkPlaces(element);
  for (const code of fragment.querySelectorAll(".code")) code.append(copyButton());
  return element;
}

function copyButton(): HTMLElement {
  const button = document.createElement("button");
  button.className = "flat icon copy codicon codicon-copy";
  button.title = button.ariaLabel = "Copy code";
  return button;
}

function linkPlaces(root: Node): void {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const texts: Text[] = [];
  while (walker.nextNode()) texts.push(walker.currentNode as Text);
  for (const text of texts) {
    if (text.parentElement?.closest("a, pre")) continue;
    const whole = text.parentElement?.tagName === "CODE" && PLACE_IN_CODE.exec(text.data);
    const matches = whole ? [whole] : [...text.data.matchAll(PLACE_IN_TEXT)];
    for (const { 0: place, index } of matches.reverse()) {
      const range = new Range();
      range.setStart(text, index);
      range.setEnd(text, index + place.length);
      const link = Object.assign(document.createElement("a"), { href: "#" });
      link.dataset.place = place;
      range.surroundContents(link);
    }
  }
}
