// pg exports this file, for pg-cursor and its kind, but its types leave it out.
declare module 'pg/lib/utils.js' {
  const utils: { prepareValue: (value: unknown) => Buffer | string | null };
  export default utils;
}
