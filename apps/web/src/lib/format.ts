const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const dollars = new Intl.NumberFormat('en', { style: 'currency', currency: 'USD' });
const conjunction = new Intl.ListFormat('en-GB');
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });
const secondHand = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });
const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function money(usd: number): string {
  return usd > 0 && usd < 0.005 ? '<$0.01' : dollars.format(usd);
}

/** Nothing where it is zero, as it is for a model with no price. */
export function cost(usd: number, qualifier = ''): string | undefined {
  return usd > 0 ? qualifier + money(usd) : undefined;
}

export function amount(count: number): string {
  return compact.format(count);
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function listed(parts: string[]): string {
  return conjunction.format(parts);
}

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  return `${Math.floor(ms / 60_000)} min ${Math.floor((ms % 60_000) / 1000)} s`;
}

function isToday(at: number): boolean {
  return new Date(at).toDateString() === new Date().toDateString();
}

/** The time, with the date unless it is today. */
export function moment(at: number): string {
  return (isToday(at) ? clock : calendar).format(at);
}

/** Like `moment`, to the second. */
export function exactMoment(at: number): string {
  return (isToday(at) ? secondHand : calendar).format(at);
}

export function sentence(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1).replace(/[-_]/g, ' ');
}

export function folderName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path;
}

/** Joins the parts that are present into one line. */
export function dotted(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(' · ');
}

export function classes(...names: (string | false | null | undefined)[]): string {
  return names.filter(Boolean).join(' ');
}
