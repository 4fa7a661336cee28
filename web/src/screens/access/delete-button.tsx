import { useState } from 'react';
import { useNavigate } from 'react-router';
import { useWrite } from '../../api';
import { Dialog, Form } from '../../components';
import { SECTIONS } from './parts';

const CONSEQUENCES = {
  profile: 'Every key loses it at once. A new profile of the same name inherits no keys and no files.',
  lane: 'Only a lane that holds no records, not even deleted ones, can be deleted.',
};

interface Entry {
  kind: 'profile' | 'lane';
  name: string;
}

export function DeleteButton(entry: Entry) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" onClick={() => setOpen(true)}>
        Delete
      </button>
      {isOpen && <DeleteDialog {...entry} onClose={() => setOpen(false)} />}
    </>
  );
}

function DeleteDialog({ kind, name, onClose }: Entry & { onClose: () => void }) {
  const navigate = useNavigate();
  const write = useWrite(`${kind}s_delete`);
  const remove = () => write.mutate({ name }, { onSuccess: () => void navigate(SECTIONS[`${kind}s`].to) });
  return (
    <Dialog title={`Delete the ${kind} ${name}?`} onClose={onClose}>
      <Form submit={`Delete ${kind}`} danger write={write} onSubmit={remove} onCancel={onClose}>
        <p>{CONSEQUENCES[kind]}</p>
      </Form>
    </Dialog>
  );
}
