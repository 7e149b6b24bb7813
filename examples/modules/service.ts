export interface Service {
  name: string;
  replicas: number;
  ports: number[];
}

export function service(name: string, settings: Partial<Service> = {}): Service {
  return { name, replicas: 1, ports: [], ...settings };
}
