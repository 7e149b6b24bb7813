// supervisor eval app.config.ts | supervisor policy --input - policies/services.ts
import type { Service } from "../service";

interface Config {
  services: Service[];
}

export const noSSH = {
  id: "no-ssh",
  check: ({ services }: Config) =>
    services.filter(({ ports }) => ports.includes(22)).map(({ name }) => ({ severity: "error", message: `${name} opens port 22` })),
};

export const redundant = {
  id: "redundant",
  check: ({ services }: Config) =>
    services.filter(({ replicas }) => replicas < 2).map(({ name }) => ({ severity: "warning", message: `${name} has one replica` })),
};
