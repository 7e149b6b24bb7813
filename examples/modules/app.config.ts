// supervisor eval --param env=prod app.config.ts
import params from "cellblock:params";
import { service } from "./service";

const production = params.env === "prod";

export default {
  services: [service("web", { replicas: production ? 3 : 1, ports: [443] }), service("worker")],
};
