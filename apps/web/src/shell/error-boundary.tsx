import { Component, type ReactNode } from 'react';
import { Button } from '../ui/button.tsx';
import { Notice } from '../ui/feedback.tsx';

interface Props {
  /** The failure is forgotten when this changes. */
  place: string;
  children: ReactNode;
}

export class ErrorBoundary extends Component<Props, { error: Error | null }> {
  override state: { error: Error | null } = { error: null };

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override componentDidUpdate(previous: Props): void {
    if (this.state.error && previous.place !== this.props.place) this.setState({ error: null });
  }

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    return (
      <div className="p-4">
        <Notice tone="bad" actions={<Button onClick={() => location.reload()}>Reload</Button>}>
          This page could not be shown: {this.state.error.message}
        </Notice>
      </div>
    );
  }
}
