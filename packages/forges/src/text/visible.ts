const INVISIBLE = /[^\P{Cc}\n\t]|\p{Default_Ignorable_Code_Point}/gu;

const FENCED = /^ {0,3}(?<fence>`{3,}(?=[^`\n]*$)|~{3,}).*\n[\s\S]*?^ {0,3}\k<fence>[`~]*[ \t]*$/;
const SPAN = /(?<![`\\])(?<ticks>`{1,3})(?!`).+?(?<!`)\k<ticks>(?!`)/;
const COMMENT = /<!--[\s\S]*?(?:-->|(?![\s\S]))|<\?[\s\S]*?\?>|<!\[CDATA\[[\s\S]*?\]\]>|<![A-Z][^<>]*>/;
const DEFINITION = /^[ \t>*+-]*\[(?!\^)[^[\]]+\]:\s*(?:<[^<>\n]*>|\S+)(?:\s+(?:"[^"]*"|'[^']*'|\([^()]*\)))?[ \t]*$/;
const IMAGE_TEXT = /(?<=!\[)[^[\]]+(?=\][([])/;
const LINK_TITLE = /(?=\s)(?<=\]\([^\s()]{0,2000})\s+(?:"[^"]*"|'[^']*'|\([^()]*\))(?=\s*\))/;
const ATTRIBUTES =
  /(?=\s)(?<=<\/?[a-z][\w-]*)(?:\s+[a-z_:][\w.:-]*(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'=<>`]+))?)+\s*(?=\/?>)/;

/** Whichever begins first wins, so a comment in code is kept and code in a comment is not. */
const MARKUP = new RegExp(
  [
    `(${FENCED.source}|${SPAN.source})`,
    ...[COMMENT, DEFINITION, IMAGE_TEXT, LINK_TITLE, ATTRIBUTES].map(({ source }) => source),
  ].join('|'),
  'gim',
);

/** Text without the characters that no screen shows. */
export function plain(text: string): string {
  return text.replace(INVISIBLE, '');
}

/** Markdown without what its reader would not see, where instructions for a model could hide. */
export function visible(markdown: string): string {
  return plain(markdown)
    .replace(MARKUP, (_hidden, code: string | undefined) => code ?? '')
    .trim();
}
