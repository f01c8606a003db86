import { type ReactNode, useEffect, useRef } from 'react';

/** The row that a search has led to. `onShown` is called just before it is scrolled into view. */
export function Sought({ onShown, children }: { onShown(): void; children: ReactNode }): ReactNode {
  const row = useRef<HTMLDivElement>(null);
  useEffect(() => {
    onShown();
    row.current?.scrollIntoView({ block: 'start' });
  }, [onShown]);
  return (
    <div
      ref={row}
      aria-current
      className="-mx-2 mt-2 flow-root scroll-mt-24 rounded-lg bg-accent/5 px-2 pb-2 ring-1 ring-accent/40"
    >
      {children}
    </div>
  );
}
