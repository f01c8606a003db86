import { Component, type ReactNode } from 'react';
import { Button } from './button.tsx';
import { Notice } from './feedback.tsx';

interface Props {
  /** The failure is forgotten when this changes. */
  showing?: unknown;
  children: ReactNode;
}

/** Keeps a part that cannot be drawn from taking the rest of the page with it. */
export class ErrorBoundary extends Component<Props, { error: Error | null }> {
  override state: { error: Error | null } = { error: null };

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override componentDidUpdate(previous: Props): void {
    if (this.state.error && previous.showing !== this.props.showing) this.setState({ error: null });
  }

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    return (
      <div className="p-4">
        <Notice tone="bad" actions={<Button onClick={() => location.reload()}>Reload</Button>}>
          This could not be shown: {this.state.error.message}
        </Notice>
      </div>
    );
  }
}
