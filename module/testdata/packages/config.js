import { z } from "zod";
import { camelCase, cloneDeep, groupBy, mapValues, merge, sortBy, sumBy } from "lodash-es";
import lodash from "lodash";
import { addBusinessDays, differenceInCalendarDays, format, formatDistance, formatISO, parseISO, startOfQuarter } from "date-fns";

const Service = z.object({
  name: z.string().min(1).transform(camelCase),
  tier: z.enum(["web", "data"]),
  replicas: z.coerce.number().int().positive().default(1),
  owner: z.email(),
  health: z.url().optional(),
  since: z.iso.date(),
});

const defaults = { owner: "ops@example.com", tier: "web" };
const services = z.array(Service).parse(
  [
    { name: "front door", replicas: "3", health: "https://example.com/healthz", since: "2029-11-30" },
    { name: "order-store", tier: "data", since: "2028-02-29" },
    { name: "API gateway", replicas: 2, since: "2029-12-24" },
  ].map((service) => merge(cloneDeep(defaults), service)),
);
const now = new Date();

export default {
  services: sortBy(services, "name").map((service) => ({
    ...service,
    days: differenceInCalendarDays(now, parseISO(service.since)),
    age: formatDistance(parseISO(service.since), now, { addSuffix: true }),
  })),
  replicas: mapValues(groupBy(services, "tier"), (group) => sumBy(group, "replicas")),
  waves: lodash.chunk(lodash.map(services, "name"), 2),
  review: format(addBusinessDays(now, 10), "EEEE, MMMM do yyyy"),
  quarter: formatISO(startOfQuarter(now)),
  refused: Service.safeParse({ name: "", tier: "db", owner: "nobody", since: "soon" }).error.issues.map(({ path, message }) => ({ path, message })),
};
