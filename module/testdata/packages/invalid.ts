import { z } from "zod";

type Unused = { port: number };
export default z.object({ port: z.number() }).parse({ port: "80" });
