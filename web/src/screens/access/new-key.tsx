import { useRef, useState } from 'react';
import { useList, useWrite } from '../../api';
import { Dialog, Field, Form, Loaded, More } from '../../components';

export function NewKeyDialog({ onClose }: { onClose: () => void }) {
  const write = useWrite('keys_create');
  const known = useList('profiles_list', {}, (page) => page.profiles);
  const [principal, setPrincipal] = useState('');
  const [profiles, setProfiles] = useState<string[]>([]);
  const [expires, setExpires] = useState('');
  const toggle = (name: string) =>
    setProfiles(profiles.includes(name) ? profiles.filter((one) => one !== name) : [...profiles, name]);
  const create = () =>
    write.mutate({
      principal: principal.trim(),
      profiles,
      expires_at: expires ? new Date(expires).toISOString() : undefined,
    });

  return (
    <Dialog title={write.data ? `The key of ${write.data.principal}` : 'New key'} onClose={onClose}>
      {write.data ? (
        <ShownOnce secret={write.data.key} onClose={onClose} />
      ) : (
        <Form submit="Create key" write={write} onSubmit={create} onCancel={onClose}>
          <Field label="Principal" hint="Who holds the key. Two keys of one principal are the same caller.">
            <input required value={principal} onChange={({ target }) => setPrincipal(target.value)} />
          </Field>
          <fieldset className="access-profiles">
            <legend className="small">Profiles. The first that you choose is the default.</legend>
            <Loaded query={known}>
              {(all) =>
                all.map(({ name }) => (
                  <label key={name} className="access-choice">
                    <input type="checkbox" checked={profiles.includes(name)} onChange={() => toggle(name)} />
                    {name} {name === profiles[0] && <span className="muted">default</span>}
                  </label>
                ))
              }
            </Loaded>
            <More list={known} />
          </fieldset>
          <Field label="Expires" hint="In your own time zone. Leave it empty for a key that lasts until it is revoked.">
            <input
              type="datetime-local"
              max="9999-01-01T00:00"
              value={expires}
              onChange={({ target }) => setExpires(target.value)}
            />
          </Field>
        </Form>
      )}
    </Dialog>
  );
}

function ShownOnce({ secret, onClose }: { secret: string; onClose: () => void }) {
  const input = useRef<HTMLInputElement>(null);
  const [status, setStatus] = useState('');
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(secret);
      setStatus('Copied.');
    } catch {
      // A page served over plain HTTP has no clipboard.
      input.current?.select();
      setStatus('It is selected: copy it with the keyboard.');
    }
  };
  return (
    <>
      <p className="note warn">Copy it now. Only its hash is stored, so it cannot be shown again.</p>
      <Field label="Key">
        <input ref={input} className="access-patterns" readOnly value={secret} />
      </Field>
      <div className="row">
        <button type="button" className="primary" autoFocus onClick={() => void copy()}>
          Copy
        </button>
        <button type="button" onClick={onClose}>
          Done
        </button>
        <span role="status" className="muted">
          {status}
        </span>
      </div>
    </>
  );
}
