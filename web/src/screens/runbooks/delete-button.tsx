import { useState } from 'react';
import { useNavigate } from 'react-router';
import { useWrite } from '../../api';
import { Dialog, Form } from '../../components';

interface Props {
  op: 'recipes_delete' | 'targets_delete';
  name: string;
  /** Where to go once it is gone. */
  after: string;
  /** What is lost with it. */
  children: string;
}

export function DeleteButton({ op, name, after, children }: Props) {
  const [asking, setAsking] = useState(false);
  const navigate = useNavigate();
  const write = useWrite(op);
  const close = () => {
    setAsking(false);
    write.reset();
  };
  const submit = () => write.mutate({ name }, { onSuccess: () => void navigate(after) });
  return (
    <>
      <button type="button" onClick={() => setAsking(true)}>
        Delete
      </button>
      {asking && (
        <Dialog title={`Delete ${name}?`} onClose={close}>
          <Form danger submit="Delete for good" write={write} onSubmit={submit} onCancel={close}>
            <p>{children}</p>
          </Form>
        </Dialog>
      )}
    </>
  );
}
