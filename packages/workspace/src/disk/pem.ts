import { readIfPresent } from './system.ts';
import { statIfReachable } from './walk.ts';

const LARGEST_PEM = 2 ** 20;
const PUBLIC_BLOCK = /CERTIFICATE|PUBLIC KEY|CRL|PARAMETERS/;

/** Whether it is a `.pem` file that holds certificates or the like, and no private key. */
export function isPublicPem(file: string): boolean {
  const stats = file.endsWith('.pem') ? statIfReachable(file) : undefined;
  if (!stats?.isFile() || stats.size >= LARGEST_PEM) return false;
  const labels = Array.from(readIfPresent(file).matchAll(/-----BEGIN (.*?)-----/g), ([, label = '']) => label);
  return labels.length > 0 && labels.every((label) => PUBLIC_BLOCK.test(label));
}
