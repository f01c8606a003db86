import { isPythonName } from '@cadre/protocol';
import { createContext, memo, type ReactNode, use } from 'react';
import ReactMarkdown, { type Components, type ExtraProps } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { Code } from './code.tsx';

/** Only an absolute address is a link: a relative one would lead into Cadre's own API. */
function SafeLink({ href = '', children }: { href?: string; children?: ReactNode }): ReactNode {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer" className="link">
      {children}
    </a>
  );
}

const Source = createContext('');

function Strong({ node, children }: ExtraProps & { children?: ReactNode }): ReactNode {
  const written = use(Source).slice(node?.position?.start.offset, node?.position?.end.offset);
  return isPythonName(written) ? written : <strong>{children}</strong>;
}

const COMPONENTS: Components = {
  a: SafeLink,
  strong: Strong,
  // An image's address could carry the chat's text away, so it is fetched only by a click.
  img: ({ src, alt }) => <SafeLink href={src}>[Image: {alt || 'not loaded'}]</SafeLink>,
  input: ({ checked }) => (checked ? '☑' : '☐'),
  pre: ({ node }) => {
    const code = node?.children[0];
    if (code?.type !== 'element') return null;
    const text = code.children.map((child) => (child.type === 'text' ? child.value : '')).join('');
    return (
      <Code text={text.replace(/\n$/, '')} language={/language-(\S+)/.exec(String(code.properties.className))?.[1]} />
    );
  },
};

const PLUGINS = [remarkGfm];

/** Beyond this, parsing would freeze the page. */
const LONGEST = 100_000;

const Blocks = memo(({ text }: { text: string }): ReactNode => {
  if (text.length > LONGEST) return <p className="whitespace-pre-wrap">{text}</p>;
  return (
    <Source value={text}>
      <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
        {text}
      </ReactMarkdown>
    </Source>
  );
});

/** HTML in the text stays text. */
export function Markdown({ text }: { text: string }): ReactNode {
  return (
    <div className="prose">
      <Blocks text={text} />
    </div>
  );
}

/** Cuts before each paragraph that begins at the margin, outside a code fence. */
function splitBlocks(text: string): { from: number; text: string }[] {
  const starts = [0];
  let isFenced = false;
  for (const match of text.matchAll(/^ *```|\n\n(?=\S)/gm)) {
    if (match[0] !== '\n\n') isFenced = !isFenced;
    else if (!isFenced) starts.push(match.index + 2);
  }
  return starts.map((from, index) => ({ from, text: text.slice(from, starts[index + 1]) }));
}

/** For text that is still arriving: only its last block is parsed again. */
export function GrowingMarkdown({ text }: { text: string }): ReactNode {
  return (
    <div className="prose">
      {splitBlocks(text).map((block) => (
        <Blocks key={block.from} text={block.text} />
      ))}
    </div>
  );
}
