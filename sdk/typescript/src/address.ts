/** Where a service listens. */
export interface Address {
  /** For messages. */
  label: string;
  secure: boolean;
  /** What comes before /v1, behind a proxy. */
  prefix: string;
  target: { socketPath: string } | { hostname: string; port: string };
}

export function parseAddress(url: string | URL): Address {
  const text = String(url).trim();
  const socket = /^unix:(?:\/\/(?=\/))?(.+)$/i.exec(text)?.[1];
  if (socket) {
    const socketPath = url instanceof URL ? decodeURIComponent(socket) : socket;
    return { label: text, secure: false, prefix: "", target: { socketPath } };
  }
  const parsed = /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  if (!parsed) throw new TypeError(`The url must be http://HOST:PORT, https://HOST or unix:PATH, and is "${text.replace(/[^/]*@/, "")}".`);
  if (parsed.username || parsed.password || parsed.search) {
    throw new TypeError("The url can't have credentials or a query. Give the token as the option `token`.");
  }
  const prefix = parsed.pathname.replace(/\/+$/, "").replace(/\/v1$/, "");
  const target = { hostname: parsed.hostname.replace(/^\[|\]$/g, ""), port: parsed.port };
  return { label: parsed.origin + prefix, secure: parsed.protocol === "https:", prefix, target };
}
