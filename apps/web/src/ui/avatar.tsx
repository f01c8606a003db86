import type { ReactNode } from 'react';
import { classes } from '../lib/format.ts';

function hueOf(name: string): number {
  return [...name].reduce((hash, letter) => (hash * 31 + (letter.codePointAt(0) ?? 0)) % 360, 7);
}

export function Avatar({ name, isLarge }: { name: string; isLarge?: boolean }): ReactNode {
  const hue = hueOf(name);
  return (
    <span
      aria-hidden
      data-initial={[...name][0]}
      className={classes(
        'grid shrink-0 place-items-center font-semibold uppercase before:content-[attr(data-initial)]',
        isLarge ? 'size-9 rounded-xl text-base' : 'size-5 rounded-md text-[0.6875rem]',
      )}
      style={{
        background: `light-dark(oklch(0.92 0.05 ${hue}), oklch(0.34 0.07 ${hue}))`,
        color: `light-dark(oklch(0.38 0.12 ${hue}), oklch(0.9 0.07 ${hue}))`,
      }}
    />
  );
}
