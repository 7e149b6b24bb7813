// `tools.a.b(input)`, with the TanStack Query helpers that tRPC-style clients have.
import { backend } from "./backend";
import { modules } from "./modules";

type Options = Record<string, unknown> | undefined;

const isSkip = (input: unknown) => typeof input === "symbol" && input === modules.get("@tanstack/react-query")?.skipToken;

function key(path: string[], input: unknown, type?: string): unknown[] {
  const details = { ...(input !== undefined && !isSkip(input) && { input }), ...(type && { type }) };
  return Object.keys(details).length > 0 ? [path, details] : [path];
}

const call = (path: string[], input: unknown) => backend.tool(path.join("."), input);

const helpers: Record<string, (path: string[], first?: never, second?: never) => unknown> = {
  queryOptions: (path, input: unknown, options: Options) => ({
    ...options,
    queryKey: key(path, input, "query"),
    queryFn: isSkip(input) ? input : () => call(path, input),
  }),
  infiniteQueryOptions: (path, input: unknown, options: Options) => ({
    initialPageParam: options?.initialCursor ?? null,
    getNextPageParam: () => undefined,
    ...options,
    queryKey: key(path, input, "infinite"),
    queryFn: isSkip(input) ? input : ({ pageParam }: { pageParam: unknown }) => call(path, { ...(input as object), cursor: pageParam }),
  }),
  mutationOptions: (path, options: Options) => ({ ...options, mutationKey: [path], mutationFn: (input: unknown) => call(path, input) }),
  queryKey: (path, input: unknown) => key(path, input, "query"),
  infiniteQueryKey: (path, input: unknown) => key(path, input, "infinite"),
  mutationKey: (path) => [path],
  pathKey: (path) => [path],
  queryFilter: (path, input: unknown, filter: Options) => ({ ...filter, queryKey: key(path, input, "query") }),
  infiniteQueryFilter: (path, input: unknown, filter: Options) => ({ ...filter, queryKey: key(path, input, "infinite") }),
  pathFilter: (path, filter: Options) => ({ ...filter, queryKey: [path] }),
};

function node(path: string[]): unknown {
  // The same path gives the same object, so that one in a dependency list doesn't rerun its effect for ever.
  const children = new Map<string, unknown>();
  return new Proxy(() => {}, {
    apply: (_target, _this, [input]) => call(path, input),
    get(_target, name) {
      if (name === Symbol.toPrimitive) return () => ["tools", ...path].join(".");
      // A path is neither a promise nor a React element.
      if (typeof name === "symbol" || name === "then" || name === "$$typeof" || name === "toJSON") return undefined;
      if (!children.has(name)) {
        children.set(name, Object.hasOwn(helpers, name) ? helpers[name].bind(null, path) : node([...path, name]));
      }
      return children.get(name);
    },
  });
}

export const tools = node([]);
