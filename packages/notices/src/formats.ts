import type { NotifyConfig } from '@cadre/protocol';

/** Even with every character escaped, a title this long leaves a link room in Discord's 2,000. */
const MAX_TITLE = 300;
const DISCORD_WITHOUT_PREVIEWS = 4;

export interface Notice {
  title: string;
  url: string;
  needsYou: boolean;
}

export interface Post {
  to: URL;
  body: object;
}

const FORMATS: Record<NotifyConfig['type'], (address: URL, notice: Notice) => Post> = {
  /** Only the server's root takes JSON, and a header could not hold every title. */
  ntfy(address, { title, url, needsYou }) {
    const [, root = '/', topic] = /^(.*\/)([^/]+)\/*$/.exec(address.pathname) ?? [];
    const heading = needsYou ? 'Cadre needs you' : 'Cadre';
    return {
      to: Object.assign(address, { pathname: root }),
      body: { topic, title: heading, message: title, click: url, priority: needsYou ? 4 : 3 },
    };
  },

  slack(address, { title, url }) {
    const blocks = [
      { type: 'section', text: { type: 'plain_text', text: forSlack(title), emoji: false } },
      { type: 'section', text: { type: 'mrkdwn', text: `<${forSlack(url)}>`, verbatim: true } },
    ];
    const text = `${forSlack(title)}\n${forSlack(url)}`;
    return { to: address, body: { text, blocks, mrkdwn: false, unfurl_links: false } };
  },

  discord(address, { title, url }) {
    // Otherwise it answers before it knows whether the message was saved.
    address.searchParams.set('wait', 'true');
    const content = `${title.replace(/[\\*_~`|<>#@:[\]()-]/g, '\\$&')}\n${url}`;
    return { to: address, body: { content, allowed_mentions: { parse: [] }, flags: DISCORD_WITHOUT_PREVIEWS } };
  },

  webhook: (address, { title, url, needsYou }) => ({ to: address, body: { title, url, needsYou } }),
};

/** The request that shows this notice on a service, with its title as plain text on one line. */
export function postFor({ type, url }: NotifyConfig, notice: Notice): Post {
  const characters = [
    ...notice.title
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .trim()
      .toWellFormed(),
  ];
  const title = characters.slice(0, MAX_TITLE).join('') + (characters.length > MAX_TITLE ? '…' : '');
  return FORMATS[type](new URL(url), { ...notice, title });
}

function forSlack(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
