import { parsePatch, type StructuredPatch, type StructuredPatchHunk } from 'diff';

export interface DiffLine {
  kind: 'hunk' | 'added' | 'removed' | 'same' | 'note';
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
}

function linesOf({ oldStart, oldLines, newStart, newLines, lines }: StructuredPatchHunk): DiffLine[] {
  let [before, after] = [oldStart, newStart];
  const numbered = lines.map((line): DiffLine => {
    const text = line.slice(1).replace(/\r$/, '');
    if (line.startsWith('+')) return { kind: 'added', text, after: after++ };
    if (line.startsWith('-')) return { kind: 'removed', text, before: before++ };
    if (line.startsWith('\\')) return { kind: 'note', text: text.trim() };
    return { kind: 'same', text, before: before++, after: after++ };
  });
  return [
    { kind: 'hunk', text: `@@ -${oldLines && oldStart},${oldLines} +${newLines && newStart},${newLines} @@` },
    ...numbered,
  ];
}

function fileOf(patch: StructuredPatch): FileDiff {
  const [oldPath = '', newPath = ''] = [patch.oldFileName, patch.newFileName].map((name) =>
    name?.replace(/^[ab]\//, ''),
  );
  const lines = patch.hunks.flatMap(linesOf);
  const remarks = [
    patch.isCreate && 'New',
    patch.isDelete && 'Deleted',
    patch.isRename && `Renamed from ${oldPath}`,
    patch.isBinary && 'Binary',
    patch.oldMode && patch.newMode && patch.oldMode !== patch.newMode && `Mode ${patch.oldMode} → ${patch.newMode}`,
  ];
  return {
    path: patch.isDelete ? oldPath : newPath,
    remarks: remarks.filter((remark) => typeof remark === 'string'),
    lines,
    added: lines.filter(({ kind }) => kind === 'added').length,
    removed: lines.filter(({ kind }) => kind === 'removed').length,
  };
}

export function parseDiff(diff: string): FileDiff[] {
  // No line of a diff begins with a bracket, but the remark at the end of one that was cut does.
  const [patch = '', remark] = diff.split(/\n\[(.*)\]\n$/);
  const files = patch.trim() ? parsePatch(patch).map(fileOf) : [];
  if (remark) files.at(-1)?.lines.push({ kind: 'note', text: remark });
  return files;
}
