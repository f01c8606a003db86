import { type ReactNode, useEffect, useState } from 'react';
import { useAction } from '../../api/queries.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, Input } from '../../ui/form.tsx';

/** Hands on the answer with which a server's sign-in page has sent the browser back here. */
export function useReturnFromSignIn(): void {
  const { mutate: finish } = useAction('POST /mcp-sign-ins');
  useEffect(() => {
    const { href: address, pathname, search } = location;
    if (!new URLSearchParams(search).has('state')) return;
    history.replaceState(null, '', pathname);
    finish({ body: { address } });
  }, [finish]);
}

/** For a sign-in that ends at a port of Cadre's machine, which this browser may be far from. */
function SignInDialog({ name, url, onClose }: { name: string; url: string; onClose(): void }): ReactNode {
  const finish = useAction('POST /mcp-sign-ins');
  return (
    <Dialog title={`Sign in to ${name}`} onClose={onClose}>
      <Form onSubmit={(text) => finish.mutate({ body: { address: text('address') } }, onClose)}>
        <p>
          <a href={url} target="_blank" rel="noreferrer" className="text-accent underline">
            Open its sign-in page
          </a>
          , and agree there. On Cadre’s own machine that is all.
        </p>
        <Input
          label="Address of the last page"
          name="address"
          required
          spellCheck={false}
          hint="From another machine you end at a page that does not load. Paste its address here."
        />
        <Button type="submit" look="primary" isBusy={finish.isPending}>
          Finish
        </Button>
      </Form>
    </Dialog>
  );
}

export function SignInButton({ name, cwd }: { name: string; cwd: string | undefined }): ReactNode {
  const [waitsAt, setWaitsAt] = useState<string>();
  const begin = useAction('POST /mcp-servers/:id/sign-in');
  function signIn(): void {
    // An answer may be sent only to HTTPS or to the browser's own machine.
    const page = isSecureContext ? location.origin + location.pathname : undefined;
    begin.mutate({ id: name, query: { cwd }, body: { page } }, ({ url, returnsToPage }) =>
      returnsToPage ? location.assign(url) : setWaitsAt(url),
    );
  }
  return (
    <>
      <Button look="primary" isBusy={begin.isPending} onClick={signIn}>
        Sign in
      </Button>
      {waitsAt && <SignInDialog name={name} url={waitsAt} onClose={() => setWaitsAt(undefined)} />}
    </>
  );
}
