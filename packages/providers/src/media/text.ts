import { isUtf8 } from 'node:buffer';
import type { Attachment } from '@cadre/protocol';
import { mediaOf } from '../parts.ts';

const MAX_UNZIPPED_BYTES = 50_000_000;
const WORD_PARTS = /^word\/(document|footnotes|endnotes)\d*\.xml$/;
const WORD_BREAKS: Record<string, string> = { 'w:p': '\n', 'w:br': '\n', 'w:tab': '\t' };
const SAMPLE_BYTES = 65_536;
/** A guess from a few accented letters is often wrong, and then Western European is the best bet. */
const MIN_CONFIDENCE = 50;
const CONTROL_CHARACTER = /(?![\t-\r])\p{Cc}/u;

const pdfText = async (bytes: Buffer): Promise<string> => (await import('./pdf-text.ts')).pdfText(bytes);

/** A paragraph is a line, and so is a table's row, with tabs between its cells. */
async function wordText(bytes: Buffer): Promise<string> {
  const [{ unzipSync }, { Parser }] = await Promise.all([import('fflate'), import('htmlparser2')]);
  let unzipped = 0;
  const parts = unzipSync(bytes, {
    filter({ name, originalSize }) {
      if (!WORD_PARTS.test(name)) return false;
      unzipped += originalSize;
      return unzipped <= MAX_UNZIPPED_BYTES;
    },
  });
  const pieces: string[] = [];
  const open: string[] = [];
  const parser = new Parser(
    {
      onopentagname: (name) => open.push(name),
      ontext: (text) => open.at(-1) === 'w:t' && pieces.push(text),
      onclosetag(name) {
        open.pop();
        if (name === 'w:tc' || name === 'w:tr') pieces.splice(-1, 1, name === 'w:tc' ? '\t' : '\n');
        else if (name in WORD_BREAKS && open.at(-1) !== 'w:tabs') pieces.push(WORD_BREAKS[name] as string);
      },
    },
    { xmlMode: true },
  );
  for (const name of Object.keys(parts).sort()) parser.write(new TextDecoder().decode(parts[name]));
  return pieces.join('');
}

async function legacyText(bytes: Buffer): Promise<string> {
  const [guess] = (await import('chardet')).analyse(bytes.subarray(0, SAMPLE_BYTES));
  const encoding = guess && guess.confidence >= MIN_CONFIDENCE ? guess.name : 'windows-1252';
  // Unless it streams, some versions of Node take windows-1252 for Latin-1, and lose the euro sign.
  const text = new TextDecoder(encoding).decode(bytes, { stream: true });
  return CONTROL_CHARACTER.test(text) ? '' : text;
}

async function read(attachment: Attachment): Promise<string | undefined> {
  const media = mediaOf(attachment);
  if (media === 'image') return undefined;
  const bytes = Buffer.from(attachment.data, 'base64');
  if (!media && isUtf8(bytes) && !bytes.includes(0)) return new TextDecoder().decode(bytes);
  const signature = bytes.toString('latin1', 0, 4);
  const reader = media || signature === '%PDF' ? pdfText : signature === 'PK\x03\x04' ? wordText : legacyText;
  // The file is damaged or locked, which the model and the user are told.
  const text = await reader(bytes).catch(() => '');
  return text.trim() ? text : undefined;
}

const texts = new WeakMap<Attachment, Promise<string | undefined>>();

/** What a text file in any encoding, a PDF or a Word document says. Nothing for any other file. */
export function textOf(attachment: Attachment): Promise<string | undefined> {
  const text = texts.get(attachment) ?? read(attachment);
  texts.set(attachment, text);
  return text;
}
