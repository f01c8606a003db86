import { useEffect, useState } from 'react';

/** The present time. While it ticks, its component is drawn again each second. */
export function useClock(isTicking: boolean): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = isTicking ? setInterval(() => setTick(Date.now()), 1000) : undefined;
    return () => clearInterval(timer);
  }, [isTicking]);
  return Date.now();
}
