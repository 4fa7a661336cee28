import { useRead } from '../../api';

/** The lanes that the profile reaches. Until they are known, nothing counts as writable. */
export function useLanes() {
  const { data } = useRead('e_system_get_profile', {});
  const all = [...(data?.write_lanes ?? []), ...(data?.read_lanes ?? [])];
  return {
    names: [...new Set(all.map(({ lane }) => lane))].sort(),
    nameOf: (uuid?: string) => all.find(({ lane_uuid }) => lane_uuid === uuid)?.lane,
    mayWrite: (uuid?: string) => data?.write_lanes.some(({ lane_uuid }) => lane_uuid === uuid) ?? false,
  };
}
