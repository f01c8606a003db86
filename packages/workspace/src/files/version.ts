import { createHash } from 'node:crypto';

/** Changes whenever the content does. Line ends are left out, since git may give a worktree other ones than the checkout has. */
export function versionOf(content: Buffer): string {
  const plain = content.includes('\r\n')
    ? Buffer.from(content.toString('latin1').replaceAll('\r\n', '\n'), 'latin1')
    : content;
  return createHash('sha1').update(plain).digest('base64url');
}
