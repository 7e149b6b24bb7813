// The large libraries that need no React. They are a bundle of their own, evaluated into the image after the main one,
// where they cost a render nothing until an artifact touches them.
import * as d3 from "d3";
import * as dateFns from "date-fns";
import { enUS } from "date-fns/locale/en-US";
import lodash from "lodash";
import * as mathjs from "mathjs";
import papaparse from "papaparse";
import * as three from "three";
import * as xlsx from "xlsx";
import "./html/addons";

declare const __addModules: (modules: Record<string, object>) => void;

__addModules({
  d3,
  "date-fns": dateFns,
  "date-fns/locale/en-US": { enUS, default: enUS },
  lodash: { ...lodash, default: lodash },
  mathjs,
  papaparse: { ...papaparse, default: papaparse },
  three,
  xlsx: { default: xlsx, ...xlsx },
});
