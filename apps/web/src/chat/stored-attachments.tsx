import type { Attachment } from '@cadre/protocol';
import { Download, X } from 'lucide-react';
import { Dialog } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { API } from '../api/client.ts';
import { IconButton } from '../ui/button.tsx';
import { Overlay } from '../ui/dialog.tsx';
import { isImage, readAttachment } from './attachments.tsx';

function addressOf(conversationId: string, seq: number, index: number): string {
  return `${API}/conversations/${conversationId}/entries/${seq}/attachments/${index}`;
}

/** An entry's attachments with their contents, which a transcript leaves out. */
export function fetchAttachments(conversationId: string, seq: number, named: Attachment[]): Promise<Attachment[]> {
  const fetchOne = async ({ name, mediaType }: Attachment, index: number): Promise<Attachment> => {
    const response = await fetch(addressOf(conversationId, seq, index));
    if (!response.ok) throw new Error(`${name} is no longer there.`);
    return readAttachment(new File([await response.blob()], name, { type: mediaType }));
  };
  return Promise.all(named.map(fetchOne));
}

interface FileProps {
  name: string;
  address: string;
}

function DownloadLink({ name, address }: FileProps): ReactNode {
  return (
    <a href={address} download={name} className="card flex h-8 max-w-56 items-center gap-1.5 px-2 hover:bg-wash">
      <Download className="shrink-0 text-muted" />
      <span className="truncate">{name}</span>
    </a>
  );
}

/** Its height is fixed, so that the transcript does not move as images arrive. */
function Thumbnail({ name, address }: FileProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" title={name} className="max-w-full cursor-zoom-in rounded-lg" onClick={() => setOpen(true)}>
        <img
          src={address}
          alt={name}
          loading="lazy"
          decoding="async"
          className="h-32 max-w-64 min-w-16 rounded-lg border bg-panel object-scale-down"
        />
      </button>
      {isOpen && (
        <Overlay
          className="floating fixed inset-x-3 top-[4dvh] mx-auto flex max-h-[92dvh] w-fit max-w-[calc(100vw-1.5rem)] min-w-64 flex-col p-2"
          onClose={() => setOpen(false)}
        >
          <div className="flex items-center gap-2 pb-2 pl-2">
            <Dialog.Title className="w-0 flex-1 truncate font-semibold">{name}</Dialog.Title>
            <IconButton label="Close" icon={X} onClick={() => setOpen(false)} />
          </div>
          <div tabIndex={0} className="min-h-0 overflow-auto">
            <img src={address} alt={name} className="mx-auto" />
          </div>
        </Overlay>
      )}
    </>
  );
}

interface StoredAttachmentsProps {
  conversationId: string;
  /** Of the entry that holds them. */
  seq: number;
  attachments: Attachment[] | undefined;
  className: string;
}

export function StoredAttachments({ conversationId, seq, attachments, className }: StoredAttachmentsProps): ReactNode {
  if (!attachments?.length) return null;
  return (
    <div className={`flex flex-wrap items-start gap-2 ${className}`}>
      {attachments.map((attachment, index) => {
        const address = addressOf(conversationId, seq, index);
        const File = isImage(attachment) ? Thumbnail : DownloadLink;
        return <File key={address} name={attachment.name} address={address} />;
      })}
    </div>
  );
}
