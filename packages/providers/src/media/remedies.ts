import type { Attachment } from '@cadre/protocol';
import { ProviderError } from '../calls/failure.ts';
import { filesIn, isAmong, type Media, mediaIn, mediaOf, newMedia, unanswered } from '../parts.ts';
import type { Turn } from '../types.ts';
import { type Room, sizeOf } from './room.ts';

/** What to do without. */
export interface Remedy {
  refused?: Attachment[];
  kinds?: Media[];
  room?: Partial<Room>;
}

/** What a model has answered before, and so is not at fault. */
export interface Taken {
  media: WeakSet<Attachment>;
  kinds: Set<Media | undefined>;
}

const ABOUT_MEDIA =
  /(?<![a-z])(images?|vision|multi-?modal|media|pdfs?|documents?|file_data)(?![a-z])|content.{0,9} must be a string/i;
const TOO_LARGE = /\b413\b|request.too.large|(entity|payload|body) too large/i;
const TOO_MANY =
  /too (many|much)|(at most|up to|more than|maximum of) \d+ (image|pdf|doc)|number of images|many-image/i;
const TAKES_NONE =
  /(not|n't) support|only supported by|unknown variant|must be a string|no endpoints|not a (multi|vision)/i;
const ABOUT_ONE_FILE = /format|animat|media.type|mime|size|dimension|corrupt|encrypt/i;
/** How some servers and proxies turn a large upload away. */
const HUNG_UP = /\((EPIPE|ECONNRESET)\)/;
const LARGE_UPLOAD = 1_000_000;
const MOST_TRIED_SINGLY = 4;

function halvings(amount: number): number[] {
  return [2, 4, 8, 16].map((parts) => Math.floor(amount / parts)).filter(Boolean);
}

function withoutKinds(sent: Attachment[], taken: Taken): Remedy[] {
  const kinds = (['pdf', 'image'] as const).filter(
    (kind) => !taken.kinds.has(kind) && sent.some((media) => isAmong(media, [kind])),
  );
  return [...kinds.map((kind) => ({ kinds: [kind] })), ...(kinds.length > 1 ? [{ kinds }] : [])];
}

/** Each list is tried once, and none that is empty. */
function refusing(...lists: Attachment[][]): Remedy[] {
  const isSame = (a: Attachment[], b: Attachment[]): boolean => a.length === b.length && a.every((x) => b.includes(x));
  return lists
    .filter((list, index) => list.length && lists.findIndex((other) => isSame(list, other)) === index)
    .map((refused) => ({ refused }));
}

export function mayBeAboutFiles(error: unknown): error is ProviderError {
  if (!(error instanceof ProviderError)) return false;
  const { kind, said } = error;
  if (kind === 'overflow' || HUNG_UP.test(said)) return true;
  // A stream's or a CLI's error may have no status, and is then taken for a passing one.
  const isUnclear = kind === 'not-found' || (kind === 'transient' && !said.startsWith('HTTP '));
  return kind === 'rejected' || (isUnclear && ABOUT_MEDIA.test(said));
}

/** Files are cut down only when they are most of a request. Otherwise the conversation needs a summary. */
function withLessRoom(said: string, history: readonly Turn[]): Remedy[] {
  const written = history.reduce((size, { text }) => size + text.length, 0);
  const textIn = (turns: readonly Turn[]): number =>
    sizeOf(turns.flatMap(filesIn).filter((file) => !mediaOf(file))) * 0.75;
  const [media, text, newText] = [sizeOf(history.flatMap(mediaIn)), textIn(history), textIn(unanswered(history))];
  if (TOO_LARGE.test(said) && media > written + text) return halvings(media).map((size) => ({ room: { size } }));
  return newText > written + text - newText ? halvings(newText).map((text) => ({ room: { text } })) : [];
}

/** What might get a history past a refusal, the least loss first. Few servers say which file they mean. */
export function remediesFor({ kind, said }: ProviderError, history: readonly Turn[], taken: Taken): Remedy[] {
  if (kind === 'overflow') return withLessRoom(said, history);
  const sent = history.flatMap(mediaIn);
  const untried = sent.filter((media) => !taken.media.has(media));
  if (HUNG_UP.test(said)) return refusing(untried.filter(({ data }) => data.length > LARGE_UPLOAD));
  if (!ABOUT_MEDIA.test(said)) return refusing(untried);
  const fresh = newMedia(history);
  const singly = fresh.length > MOST_TRIED_SINGLY ? [] : fresh.map((media) => [media]);
  const earlier = untried.filter((media) => !fresh.includes(media));
  return [
    ...(TOO_MANY.test(said) ? halvings(sent.length).map((count) => ({ room: { count } })) : []),
    ...(TAKES_NONE.test(said) && !ABOUT_ONE_FILE.test(said) ? withoutKinds(sent, taken) : []),
    ...refusing(...singly, fresh, earlier, untried, sent),
  ];
}
