import { useIsMutating, useMutation, useQueryClient } from '@tanstack/react-query';
import { send, type Reply } from '../../api';

const mutationKey = ['files_upload'];

export function useUpload() {
  const cache = useQueryClient();
  return useMutation({
    mutationKey,
    mutationFn: async ({ path, file }: { path: string; file: File }) =>
      (await (await send('files_upload', { path }, { body: file })).json()) as Reply<'files_upload'>,
    onSettled: () => void cache.invalidateQueries({ queryKey: ['files_list'] }),
  });
}

export function useIsUploading(): boolean {
  return useIsMutating({ mutationKey }) > 0;
}
