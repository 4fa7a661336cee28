import { Component, type ReactNode } from 'react';
import { ErrorNote, Page } from '../components';

interface Props {
  /** The next view gets a new try. */
  view: string;
  children: ReactNode;
}

/** Without it, one view that cannot be drawn would blank the whole console. */
export class FaultBoundary extends Component<Props, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError() {
    return { failed: true };
  }

  override componentDidUpdate({ view }: Props) {
    if (view !== this.props.view && this.state.failed) this.setState({ failed: false });
  }

  override render() {
    if (!this.state.failed) return this.props.children;
    return (
      <Page title="Something went wrong">
        <ErrorNote error={new Error('The console could not show this page.')} onRetry={() => location.reload()} />
      </Page>
    );
  }
}
