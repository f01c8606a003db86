import type { Conversation } from '@cadre/protocol';
import { ArrowDown } from 'lucide-react';
import { type MouseEvent, type ReactNode, useEffect } from 'react';
import { useStickToBottom } from 'use-stick-to-bottom';
import { IconButton } from '../ui/button.tsx';
import { isRoot } from '../work/family.ts';
import { Composer } from './composer.tsx';
import { DropZone } from './drop-zone.tsx';
import { ProjectNotices } from './project-notices.tsx';
import { Transcript } from './transcript.tsx';

/** A transcript with its own input and Stop. A pane is one of several on the screen. */
export function Chat({ conversation, isPane = false }: { conversation: Conversation; isPane?: boolean }): ReactNode {
  const { scrollRef, contentRef, isAtBottom, scrollToBottom, stopScroll } = useStickToBottom({
    initial: 'instant',
    resize: 'instant',
  });
  // The end stays in view when a banner or a long draft takes room from the transcript.
  useEffect(() => {
    const observer = new ResizeObserver(() => scrollToBottom({ animation: 'instant', preserveScrollPosition: true }));
    if (scrollRef.current) observer.observe(scrollRef.current);
    return () => observer.disconnect();
  }, [scrollRef, scrollToBottom]);
  // What the user unfolds should be read from its top, not followed to its end.
  const holdStill = ({ target }: MouseEvent): void => {
    if ((target as Element).closest('[aria-expanded=false]')) stopScroll();
  };
  const column = `mx-auto w-full max-w-3xl ${isPane ? 'px-3' : 'px-3 md:px-6'}`;
  return (
    <DropZone className="@container flex min-h-0 min-w-0 flex-1 flex-col" draftId={conversation.id}>
      <div
        ref={scrollRef}
        tabIndex={0}
        role="log"
        aria-label="Transcript"
        className="relative min-h-0 flex-1 overflow-y-auto"
      >
        <div ref={contentRef} onClickCapture={holdStill} className={`${column} pt-2 pb-6`}>
          <Transcript conversation={conversation} onSoughtShown={stopScroll} />
        </div>
      </div>
      <div className={`${column} relative space-y-2 pb-3`}>
        {!isAtBottom && (
          <IconButton
            label="Jump to the latest"
            look="plain"
            icon={ArrowDown}
            className="absolute -top-11 left-1/2 -ml-4 shadow"
            onClick={() => scrollToBottom('instant')}
          />
        )}
        {isRoot(conversation) && !isPane && <ProjectNotices cwd={conversation.project} />}
        <Composer conversation={conversation} isPane={isPane} onSent={() => scrollToBottom('instant')} />
      </div>
    </DropZone>
  );
}
