import type { ReactNode } from 'react';
import { Output } from '../ui/code.tsx';
import { Markdown } from '../ui/markdown.tsx';

/** Cadre's own words, then what it quotes from the forge, if anything. */
const PART = /(?<own>.*?)(?:<(?<fence>log|diff|comment|issue)>\n(?<quoted>.*?)\n<\/\k<fence>>|$)/gs;

function Quotation({ fence, text }: { fence: string | undefined; text: string }): ReactNode {
  if (fence === 'log' || fence === 'diff') return <Output text={text} />;
  return (
    <blockquote className="border-l-2 pl-3">
      <Markdown text={text} />
    </blockquote>
  );
}

export function ForgeText({ text }: { text: string }): ReactNode {
  return [...text.matchAll(PART)].map(({ index, groups: { own = '', fence, quoted } = {} }) => (
    <div key={index} className="mb-1.5 space-y-1.5 empty:hidden">
      {own.trim() && <p className="wrap-anywhere whitespace-pre-wrap text-muted">{own.trim()}</p>}
      {quoted && <Quotation fence={fence} text={quoted} />}
    </div>
  ));
}
