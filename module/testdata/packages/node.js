// Prints what Node makes of config.js, at the time given.
const now = Date.parse(process.argv[2]);
globalThis.Date = class extends Date {
  constructor(...args) {
    super(...(args.length > 0 ? args : [now]));
  }
};
process.stdout.write(JSON.stringify((await import("./config.js")).default));
