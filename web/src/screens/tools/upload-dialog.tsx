import { useState } from 'react';
import { useRead } from '../../api';
import { Dialog, Field, Form } from '../../components';
import { useUpload } from './upload';

export function UploadDialog({ onClose }: { onClose: () => void }) {
  const upload = useUpload();
  const [file, setFile] = useState<File>();
  const [typed, setTyped] = useState<string>();
  const path = typed ?? file?.name ?? '';
  const first = useRead('files_list', { prefix: path, limit: 1 }, { enabled: path !== '' }).data?.files[0];
  const replaces = first?.path === path;
  const submit = () => file && upload.mutate({ path, file }, { onSuccess: onClose });
  return (
    <Dialog title="Upload a file" onClose={onClose}>
      <Form
        submit={replaces ? 'Replace' : 'Upload'}
        danger={replaces}
        write={upload}
        onSubmit={submit}
        onCancel={onClose}
      >
        <Field label="File">
          <input type="file" required onChange={({ target }) => setFile(target.files?.[0])} />
        </Field>
        <Field label="Path" hint={replaces ? 'A file has this path already.' : 'Such as in/goods.jsonl.'}>
          <input required value={path} onChange={({ target }) => setTyped(target.value)} />
        </Field>
      </Form>
    </Dialog>
  );
}
