// Evaluates its argument in QuickJS, prints the value and exits.
import { getQuickJS } from "quickjs-emscripten";

console.log(String((await getQuickJS()).evalCode(process.argv[2])));
