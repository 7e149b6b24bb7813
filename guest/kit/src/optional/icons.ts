// react-icons. A set is megabytes of code, so it is kept as text, from which an icon is read when it is imported.
import { GenIcon, IconContext, type IconTree } from "react-icons/lib";
import ai from "../../node_modules/react-icons/ai/index.mjs" with { type: "text" };
import bi from "../../node_modules/react-icons/bi/index.mjs" with { type: "text" };
import bs from "../../node_modules/react-icons/bs/index.mjs" with { type: "text" };
import fa from "../../node_modules/react-icons/fa/index.mjs" with { type: "text" };
import fa6 from "../../node_modules/react-icons/fa6/index.mjs" with { type: "text" };
import fi from "../../node_modules/react-icons/fi/index.mjs" with { type: "text" };
import hi from "../../node_modules/react-icons/hi/index.mjs" with { type: "text" };
import hi2 from "../../node_modules/react-icons/hi2/index.mjs" with { type: "text" };
import io from "../../node_modules/react-icons/io/index.mjs" with { type: "text" };
import io5 from "../../node_modules/react-icons/io5/index.mjs" with { type: "text" };
import lu from "../../node_modules/react-icons/lu/index.mjs" with { type: "text" };
import md from "../../node_modules/react-icons/md/index.mjs" with { type: "text" };
import ri from "../../node_modules/react-icons/ri/index.mjs" with { type: "text" };
import * as names from "./icon-names.js";

function iconSet(code: string): object {
  const find = (name: string | symbol) => (typeof name === "string" ? code.indexOf(`export function ${name} (`) : -1);
  const made: Record<string | symbol, unknown> = Object.create(null);
  function icon(name: string | symbol): unknown {
    const at = name in made ? -1 : find(name);
    if (at >= 0) {
      const tree = JSON.parse(code.slice(code.indexOf("{\"", at), code.indexOf(")(props);", at))) as IconTree;
      made[name] = GenIcon(tree);
    }
    return made[name];
  }
  return new Proxy({}, {
    get: (_, name) => icon(name),
    has: (_, name) => icon(name) !== undefined,
    ownKeys: () => code.split("export function ").slice(1).map((rest) => rest.slice(0, rest.indexOf(" "))),
    getOwnPropertyDescriptor: (_, name) => ({ get: () => icon(name), enumerable: true, configurable: true }),
  });
}

const blankIcon = GenIcon({ tag: "svg", attr: { viewBox: "0 0 24 24" }, child: [] });

/** A set of which the kit has only the names. `listed` gives an icon's name in the text. */
function namedSet(text: string, listed = (name: string) => name): object {
  const has = (_: object, name: string | symbol) => typeof name === "string" && new RegExp(` ${listed(name).replace(/\W/g, "")}(:| \\()`).test(text);
  return new Proxy({}, {
    has,
    get: (target, name) => (has(target, name) ? blankIcon : undefined),
    ownKeys: () => [...text.matchAll(/const (\w+):/g)].map((match) => match[1]),
    getOwnPropertyDescriptor: () => ({ value: blankIcon, enumerable: true, configurable: true }),
  });
}

export const blankIconSets: Record<string, () => object> = {
  ...Object.fromEntries(Object.entries(names).map(([name, text]) => ["react-icons/" + name, () => namedSet(text)])),
  "@tabler/icons-react": () => namedSet(names.tb, (name) => name.replace(/^Icon/, "Tb")),
  "@phosphor-icons/react": () => namedSet(names.pi, (name) => "Pi" + name.replace(/Icon$/, "")),
  "react-feather": () => namedSet(fi, (name) => "Fi" + name),
};

export const iconSets: Record<string, () => object> = {
  "react-icons": () => ({ IconContext }),
  ...Object.fromEntries(Object.entries({ ai, bi, bs, fa, fa6, fi, hi, hi2, io, io5, lu, md, ri }).map(([name, code]) => ["react-icons/" + name, () => iconSet(code)])),
};
