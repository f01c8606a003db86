/** The repository that the tour works in. */
export const SAMPLE_FILES: Record<string, string> = {
  'README.md': '# Bill splitter\n\nA sample project that Cadre generated for its tour. It is safe to delete.\n',
  'split.mjs': `/** Each person's share, in cents. */
export function split(cents, people) {
  const share = Math.floor(cents / people);
  return Array.from({ length: people }, (_, n) => share + (n < cents % people ? 1 : 0));
}
`,
  'receipt.mjs': `export function receipt(shares) {
  return shares.join(', ');
}
`,
  'check.mjs': `import { receipt } from './receipt.mjs';
import { split } from './split.mjs';

const shares = split(1000, 3);
const sum = shares.reduce((total, share) => total + share);
if (sum !== 1000) {
  console.error(\`FAIL: the shares of a 1000 cent bill add up to \${sum}\`);
  process.exit(1);
}
console.log(\`ok\\n\${receipt(shares)}\`);
`,
};
