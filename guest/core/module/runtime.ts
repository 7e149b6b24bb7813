// The module "cellblock:runtime", which the code that the loader generates imports.
// index.ts leaves its functions on the global object for this one moment.
export const { enter, leave, link } = Reflect.get(globalThis, "__runtime");
Reflect.deleteProperty(globalThis, "__runtime");
