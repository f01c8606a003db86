import { parsePatch } from 'diff';

export interface DiffLine {
  kind: 'hunk' | 'added' | 'removed' | 'same' | 'note';
  /** It ends in a carriage return only where the file's line ends change. */
  text: string;
  before?: number;
  after?: number;
}

export interface FileDiff {
  path: string;
  /** What happened to the file besides its lines. */
  remarks: string[];
  lines: DiffLine[];
  added: number;
  removed: number;
  /** The server's remark, if it has left the rest out. */
  cut?: string;
}

/** The library's reader refuses half a hunk, which is how a shortened diff may end. */
function linesOf(hunks: string[]): DiffLine[] {
  let [before, after] = [0, 0];
  return hunks.map((line): DiffLine => {
    const text = line.slice(1);
    if (line.startsWith('+')) return { kind: 'added', text, after: after++ };
    if (line.startsWith('-')) return { kind: 'removed', text, before: before++ };
    if (line.startsWith('\\')) return { kind: 'note', text: text.trim() };
    const starts = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (!starts) return { kind: 'same', text, before: before++, after: after++ };
    [before, after] = [Number(starts[1]), Number(starts[2])];
    return { kind: 'hunk', text: line };
  });
}

function describeLineEnds(lines: DiffLine[]): string | undefined {
  const ends = { removed: new Set<string>(), added: new Set<string>() };
  lines.forEach(({ kind, text }, at) => {
    const hasEnd = lines[at + 1]?.kind !== 'note';
    if (hasEnd && (kind === 'added' || kind === 'removed')) ends[kind].add(text.endsWith('\r') ? 'CRLF' : 'LF');
  });
  const [before, after] = [ends.removed, ends.added].map((found) => (found.size > 1 ? 'mixed' : [...found][0]));
  if (!before || !after) return undefined;
  if (before !== after) return `Line ends ${before} → ${after}`;
  return after === 'mixed' ? 'Mixed line ends' : undefined;
}

function fileOf(section: string): FileDiff {
  const all = section.split('\n').filter(Boolean);
  // No line of a diff begins with a bracket, but the remark on one that was cut does.
  const cut = all.find((line) => line.startsWith('['))?.slice(1, -1);
  const rows = all.filter((line) => !line.startsWith('['));
  const headerEnd = rows.findIndex((line) => line.startsWith('--- '));
  const [patch] = parsePatch((headerEnd < 0 ? rows : rows.slice(0, headerEnd)).join('\n'));
  const { oldFileName, newFileName, isCreate, isDelete, isRename, isBinary, oldMode, newMode } = patch ?? {};
  const lines = headerEnd < 0 ? [] : linesOf(rows.slice(headerEnd + 2));
  const lineEnds = describeLineEnds(lines);
  for (const line of lines) if (!lineEnds || line.kind === 'hunk') line.text = line.text.replace(/\r$/, '');
  const remarks = [
    isCreate && 'New',
    isDelete && 'Deleted',
    isRename && `Renamed from ${oldFileName?.slice(2)}`,
    isBinary && 'Binary',
    oldMode && newMode && `Mode ${oldMode} → ${newMode}`,
    lineEnds,
    cut && 'Shortened',
  ];
  return {
    path: newFileName?.slice(2) ?? '',
    remarks: remarks.filter((remark) => typeof remark === 'string'),
    lines,
    added: lines.filter(({ kind }) => kind === 'added').length,
    removed: lines.filter(({ kind }) => kind === 'removed').length,
    cut,
  };
}

export function parseDiff(diff: string): FileDiff[] {
  return diff.trim() ? diff.split(/\n(?=diff --git )/).map(fileOf) : [];
}
