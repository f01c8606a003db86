import { useEffect, useRef } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { idsOf, useWaiting } from '../api/workplace.ts';
import { plural } from '../lib/format.ts';
import { createPreference } from '../lib/store.ts';
import { INBOX } from '../navigation/places.ts';

export const notifications = createPreference<'on' | 'off'>('notifications', 'off');

function notify(count: number): void {
  if (notifications.get() === 'off' || Notification.permission !== 'granted' || document.hasFocus()) return;
  const notification = new Notification('Cadre needs you', {
    body: `${plural(count, 'item')} waiting`,
    tag: 'needs-you',
  });
  notification.onclick = () => {
    window.focus();
    navigate(INBOX.href);
  };
}

/** Counts what waits for the user in the tab's title, and announces what is new. */
export function useAttention(): void {
  const { data } = useWaiting();
  const seen = useRef<Set<string>>(null);
  useEffect(() => {
    if (!data) return;
    const ids = idsOf(data);
    document.title = ids.length ? `(${ids.length}) Cadre` : 'Cadre';
    if (ids.some((id) => seen.current?.has(id) === false)) notify(ids.length);
    seen.current = new Set(ids);
  }, [data]);
}
