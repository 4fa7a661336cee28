import { useId, type ReactNode } from 'react';
import { Link } from 'react-router';

interface PageProps {
  title: string;
  /** The page above this one. */
  parent?: { to: string; label: string };
  /** Badges or a line of facts, beside the title. */
  meta?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, parent, meta, actions, children }: PageProps) {
  return (
    <div className="page">
      <title>{`${title} · Purser`}</title>
      <header className="page-head">
        {parent && (
          <span className="crumb">
            <Link to={parent.to}>{parent.label}</Link> /
          </span>
        )}
        <h1>{title}</h1>
        {meta}
        {actions && <div className="row push">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

/** `flush` is for a table or a list that runs to the card's edges. */
export function Card({
  title,
  actions,
  flush,
  children,
}: {
  title?: string;
  actions?: ReactNode;
  flush?: boolean;
  children: ReactNode;
}) {
  const id = useId();
  return (
    <section className="card" aria-labelledby={title ? id : undefined}>
      {title && (
        <header className="card-head">
          <h2 id={id}>{title}</h2>
          {actions && <div className="row push">{actions}</div>}
        </header>
      )}
      <div className={flush ? 'card-flush' : 'card-body stack'}>{children}</div>
    </section>
  );
}

/** Labelled values. Those that are missing are left out. */
export function Facts({ items }: { items: Record<string, ReactNode> }) {
  const shown = Object.entries(items).filter(([, value]) => value !== undefined && value !== null && value !== false);
  return (
    <dl className="facts">
      {shown.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** Views of one screen, each with its own URL. */
export function Tabs({ label, tabs }: { label: string; tabs: { to: string; label: string; current: boolean }[] }) {
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map((tab) => (
        <Link key={tab.to} to={tab.to} aria-current={tab.current ? 'page' : undefined}>
          {tab.label}
        </Link>
      ))}
    </nav>
  );
}
