import { stemmer as stemArabic } from '@orama/stemmers/arabic';
import { stemmer as stemRussian } from '@orama/stemmers/russian';
import { stopwords as englishStopWords } from '@orama/stopwords/english';
import irregularVerbs from 'english-verbs-irregular/resources/irregularVerbs.json' with { type: 'json' };
import { stem as stemEnglish } from 'porter2';

const LONGEST_WORD = 64;
const MAX_CACHED = 100_000;

const UNSPACED = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
/** Bounded, because the segmenter's time grows with the square of its input. */
const UNSPACED_RUN = new RegExp(`[${UNSPACED}]{1,200}`, 'gu');
/** Keeps the signs that tell C, C++ and C# apart. */
const WORD = /[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:'\p{L}+|\+\+|#(?![\p{L}\p{N}]))?/gu;
const KOREAN_ENDING =
  /(?<=..)(?:[합됩입]니다|했습니다|[하한했된]다|해요|하는|에서|에게|으로|부터|까지|[은는이가을를의에로와과도만])$/;
const ARABIC_ARTICLE = /^[وف]?(?:[بك]?ال|لل)(?=...)/u;
const HEBREW_FINALS: Record<string, string> = { ך: 'כ', ם: 'מ', ן: 'נ', ף: 'פ', ץ: 'צ' };
/** Hebrew's particles and the German participle's ge-. The same letters may just begin the word, so both forms count. */
const POSSIBLE_PREFIX = /^(?:[והבלכמש](?=\p{sc=Hebrew}{3})|ge(?=\p{L}{4,}(?:t|en)$))/u;
const JAPANESE_PARTICLE = /^\p{sc=Hiragana}{1,2}$/u;

let segmenter: Intl.Segmenter | undefined;
let stopWords: Set<string> | undefined;
let infinitives: Map<string, string> | undefined;
const stems = new Map<string, string>();

/** A Han character counts as a word too: it links inflections, and compounds that the dictionary splits unevenly. */
function spaced(run: string): string {
  segmenter ??= new Intl.Segmenter('und', { granularity: 'word' });
  const words = Array.from(segmenter.segment(run), ({ segment }) => segment);
  const characters = words.filter((word) => word.length > 1).flatMap((word) => word.match(/\p{sc=Han}/gu) ?? []);
  return ` ${[...words, ...characters].join(' ')} `;
}

export function wordsOf(text: string): string[] {
  const plain = text.normalize('NFKC').toLowerCase().replaceAll('’', "'");
  return plain.replace(UNSPACED_RUN, spaced).match(WORD) ?? [];
}

/** Its words unstemmed, in a form that the index can hold. */
export function writtenWords(text: string): string[] {
  return wordsOf(text).map((word) => word.slice(0, LONGEST_WORD).replaceAll("'", '').toWellFormed());
}

function infinitiveOf(word: string): string {
  infinitives ??= new Map(
    Object.entries(irregularVerbs)
      .flatMap(([verb, forms]) => forms.flat().map((form) => [form, verb] as const))
      .filter(([form]) => !Object.hasOwn(irregularVerbs, form)),
  );
  return infinitives.get(word) ?? word;
}

const unaccented = (word: string): string => word.normalize('NFD').replace(/\p{M}/gu, '');

/** The script picks the stemmer, as a few words do not reveal their language. Other endings are left to `kinship`. */
function stemByScript(word: string): string {
  if (/^[a-z]+$/.test(word)) return stemEnglish(infinitiveOf(word));
  if (/^\p{sc=Latin}/u.test(word)) {
    const [head = '', tail = ''] = unaccented(word).replaceAll('ß', 'ss').split("'");
    const elided = head.length <= 2 && tail.length > 2;
    return stemEnglish(infinitiveOf(elided ? tail : head));
  }
  if (/^\p{sc=Cyrillic}/u.test(word)) return stemRussian(word.replaceAll('ё', 'е'));
  if (/^\p{sc=Arabic}/u.test(word)) return stemArabic(word.replace(ARABIC_ARTICLE, ''));
  // Split into letters, a Korean verb's forms begin alike even where its last syllable changes.
  if (/^\p{sc=Hangul}/u.test(word)) return word.replace(KOREAN_ENDING, '').normalize('NFD');
  if (/^\p{sc=Hebrew}/u.test(word)) return unaccented(word).replace(/.$/u, (last) => HEBREW_FINALS[last] ?? last);
  return /^\p{sc=Greek}/u.test(word) ? unaccented(word) : word;
}

export function stemOf(word: string): string {
  let stem = stems.get(word);
  if (stem === undefined) {
    if (stems.size >= MAX_CACHED) stems.clear();
    stem = (stemByScript(word.slice(0, LONGEST_WORD)) || word).replaceAll("'", '').toWellFormed();
    stems.set(word, stem);
  }
  return stem;
}

function isStopWord(word: string): boolean {
  stopWords ??= new Set(['a', ...englishStopWords]);
  return stopWords.has(word) || JAPANESE_PARTICLE.test(word);
}

function withoutPrefixes(word: string, most = 2): string[] {
  const bare = most > 0 ? word.replace(POSSIBLE_PREFIX, '') : word;
  return bare === word ? [word] : [word, ...withoutPrefixes(bare, most - 1)];
}

/** What a text is indexed and searched by, in order and with repeats. */
export function termsOf(text: string): string[] {
  return wordsOf(text)
    .filter((word) => !isStopWord(word))
    .flatMap((word) => withoutPrefixes(word))
    .map(stemOf);
}
