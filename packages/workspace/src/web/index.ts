import type { FetchOptions } from './fetch-page.ts';

export { isHostAllowed } from './hosts.ts';

/** The text of a web page, bounded in size and time. The HTTP client and the HTML parser load on first use. */
export async function fetchPage(url: string, options: FetchOptions): Promise<string> {
  return (await import('./fetch-page.ts')).fetchPage(url, options);
}
