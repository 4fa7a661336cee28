import { cloneElement, useEffect, useId, useRef, type ReactElement, type ReactNode } from 'react';
import { ErrorNote } from './states';

type Control = ReactElement<{ id?: string; 'aria-describedby'?: string }>;

/** Labels the one input, select or textarea inside it. */
export function Field({ label, hint, children }: { label: string; hint?: string; children: Control }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {cloneElement(children, { id, 'aria-describedby': hint && `${id}-hint` })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

interface FormProps {
  /** The button's label. */
  submit: string;
  onSubmit: () => void;
  /** What `useWrite` gives. */
  write: { error: unknown; isPending: boolean };
  danger?: boolean;
  onCancel?: () => void;
  children?: ReactNode;
}

/** Keep the values in state of your own, so that a refusal loses none of them. */
export function Form({ submit, onSubmit, write, danger, onCancel, children }: FormProps) {
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (!write.isPending) onSubmit();
      }}
    >
      {children}
      <ErrorNote error={write.error} />
      <div className="row">
        <button className={danger ? 'danger' : 'primary'} aria-busy={write.isPending}>
          {submit}
        </button>
        {onCancel && (
          <button type="button" onClick={onCancel}>
            Cancel
          </button>
        )}
      </div>
    </form>
  );
}

/** Open while it is rendered. The browser keeps the focus inside, and Escape closes it. */
export function Dialog({ title, onClose, children }: { title: string; onClose: () => void; children: ReactNode }) {
  const [dialog, id] = [useRef<HTMLDialogElement>(null), useId()];
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    return () => opener?.focus();
  }, [dialog]);
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose}>
      <div className="stack">
        <h2 id={id}>{title}</h2>
        {children}
      </div>
    </dialog>
  );
}
