export interface Fetch {
  url: string;
  method: string;
  headers: Record<string, string>;
  body: string;
}

export interface Reply {
  status: number;
  headers: Record<string, string>;
  body: string;
}

/** Where `tools` and `fetch` get their answers. A driver replaces these; until then nothing ever settles. */
export const backend = {
  /** Calls a tool by its dotted path, such as "crm.contacts.list". */
  tool: (() => new Promise(() => {})) as (path: string, input: unknown) => Promise<unknown>,
  fetch: (() => new Promise(() => {})) as (request: Fetch) => Promise<Reply>,
  /** Whether an aborted fetch rejects. Where no answer ever comes, a timeout would be our doing and not the artifact's. */
  aborts: false,
};
