// A browser for React to run in, on top of core/web. Importing this installs it; each file builds on those above it.
import { markEnd } from "./lacks";
import "./clock";
import "./repeatable";
import "./events";
import "./dom";
import "./selectors";
import "./attributes";
import "./collections";
import "./style";
import "./content";
import "./elements";
import "./tables";
import "./layout";
import "./focus";
import "./forms";
import "./media";
import "./canvas";
import "./network";
import "./window";
import "./webgl";
import "./audio";
import "./speech";
import "./hosts";
import "./connections";
import "./devices";
import "./streams";
import "./data";
import "./timeline";
import "./own";
// What only an HTML page turns on.
import "./handlers";
import "./members";
import "./named";
import { pin } from "./pinned";

pin(true);
markEnd();
