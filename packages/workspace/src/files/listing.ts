export const MOST_LISTED = 200;

/** One entry to a line, with advice when there are too many. */
export function listing(entries: string[], advice: string): string {
  const shown = entries.slice(0, MOST_LISTED).join('\n');
  return entries.length > MOST_LISTED ? `${shown}\n[Only the first ${MOST_LISTED} are shown. ${advice}]` : shown;
}
