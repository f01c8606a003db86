import { runInNewContext } from 'node:vm';
import { CadreError } from '@cadre/protocol';
import { convert } from 'html-to-text';
import type { Response } from 'undici';

const MOST_BYTES = 2_000_000;
const MOST_CHARS = 60_000;
const PARSE_MS = 3000;
const TEXT_TYPE = /^$|^text\/|json|xml|javascript|yaml|toml/;
const SKIPPED = ['head', 'nav', 'footer', 'svg', 'img', 'script', 'style', 'noscript', 'template'];

/** A response's body as text that a model can read. */
export async function pageText(response: Response, url: URL): Promise<string> {
  const header = response.headers.get('content-type')?.toLowerCase() ?? '';
  const [type = ''] = header.split(';');
  if (!TEXT_TYPE.test(type)) {
    throw new CadreError('invalid-input', `${url} is ${type}, not text. Look for an HTML or plain text version.`);
  }
  const bytes = await firstBytes(response);
  const source = new TextDecoder(/charset="?([\w-]+)/.exec(header)?.[1]).decode(bytes.subarray(0, MOST_BYTES));
  const text = (type.includes('html') ? inTime(() => readable(source, url)) : source).trim();
  const isCut = bytes.length > MOST_BYTES || text.length > MOST_CHARS;
  return isCut ? `${text.slice(0, MOST_CHARS).toWellFormed()}\n[The page is longer and was cut here.]` : text;
}

async function firstBytes({ body }: Response): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MOST_BYTES) break;
  }
  return Buffer.concat(chunks);
}

/** Parsing takes minutes on endlessly nested tags, and `vm` alone can interrupt synchronous work. */
function inTime(work: () => string): string {
  return runInNewContext('work()', { work }, { timeout: PARSE_MS });
}

function readable(html: string, url: URL): string {
  const pathRewrite = (href: string): string => URL.parse(href, url.href)?.href ?? href;
  return convert(html, {
    wordwrap: false,
    limits: { maxDepth: 200 },
    selectors: [
      { selector: 'a', options: { hideLinkHrefIfSameAsText: true, pathRewrite } },
      { selector: 'a[href^="#"]', format: 'inline' },
      { selector: 'tr', format: 'block', options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
      ...['td', 'th'].map((selector) => ({ selector, format: 'inlineSurround', options: { suffix: ' | ' } })),
      ...[1, 2, 3, 4, 5, 6].map((level) => ({ selector: `h${level}`, options: { uppercase: false } })),
      ...SKIPPED.map((selector) => ({ selector, format: 'skip' })),
    ],
  });
}
