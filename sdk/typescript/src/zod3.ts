// Zod 3 writes no JSON Schema, and a model needs a tool's types. This gives the shape alone, and never
// refuses what zod would take: zod itself checks the rest.

interface Type {
  _def: Definition;
}

interface Definition {
  typeName: string;
  description?: string;
  coerce?: boolean;
  checks?: { kind: string }[];
  value: unknown;
  values: unknown[] | Record<string, unknown>;
  shape(): Record<string, Type>;
  getter(): Type;
  options: Type[];
  items: Type[];
  rest: Type | null;
  effect: { type: string };
  type: Type;
  innerType: Type;
  valueType: Type;
  schema: Type;
  left: Type;
  right: Type;
  in: Type;
  out: Type;
}

export function describe(schema: object, side: "input" | "output"): object {
  // A getter may make a new type at each call, so a cycle is known by its lazy node.
  const open = new Set<Type>();

  function of(type: Type): object {
    if (open.has(type) || open.size > 32) return {};
    open.add(type);
    const { description } = type._def;
    const described = { ...shapeOf(type._def), ...(description && { description }) };
    open.delete(type);
    return described;
  }

  function shapeOf(def: Definition): object {
    if (def.coerce && side === "input") return {};
    switch (def.typeName) {
      case "ZodString": return { type: "string" };
      case "ZodNumber": return { type: def.checks?.some((check) => check.kind === "int") ? "integer" : "number" };
      case "ZodBoolean": return { type: "boolean" };
      case "ZodNull": return { type: "null" };
      case "ZodLiteral": return ["string", "number", "boolean"].includes(typeof def.value) ? { const: def.value } : {};
      case "ZodEnum": return { enum: def.values };
      case "ZodNativeEnum": {
        // A numeric enum also maps its numbers back to their names.
        const members = def.values as Record<string, string | number>;
        return { enum: Object.values(members).filter((value) => typeof members[value] !== "number") };
      }
      case "ZodArray": return { type: "array", items: of(def.type) };
      case "ZodTuple": return { type: "array", ...(def.items.length > 0 && { prefixItems: def.items.map(of) }), items: def.rest ? of(def.rest) : false };
      case "ZodRecord": return { type: "object", additionalProperties: of(def.valueType) };
      case "ZodObject": {
        const fields = Object.entries(def.shape());
        const properties = Object.fromEntries(fields.map(([name, field]) => [name, of(field)]));
        return { type: "object", properties, required: fields.filter(([, field]) => !mayBeAbsent(field._def)).map(([name]) => name) };
      }
      case "ZodUnion": case "ZodDiscriminatedUnion": return { anyOf: def.options.map(of) };
      case "ZodIntersection": return { allOf: [of(def.left), of(def.right)] };
      case "ZodNullable": return { anyOf: [of(def.innerType), { type: "null" }] };
      case "ZodOptional": case "ZodDefault": case "ZodReadonly": return of(def.innerType);
      case "ZodBranded": return of(def.type);
      case "ZodLazy": return of(def.getter());
      case "ZodPipeline": return of(side === "input" ? def.in : def.out);
      case "ZodEffects": return def.effect.type === (side === "input" ? "preprocess" : "transform") ? {} : of(def.schema);
      default: return {};
    }
  }

  // Zod's own isOptional would run the user's refinements, and throws at an async one.
  function mayBeAbsent(def: Definition): boolean {
    switch (def.typeName) {
      case "ZodOptional": case "ZodDefault": case "ZodCatch": case "ZodAny": case "ZodUnknown": case "ZodUndefined": case "ZodVoid": return true;
      case "ZodNullable": case "ZodReadonly": return mayBeAbsent(def.innerType._def);
      case "ZodBranded": return mayBeAbsent(def.type._def);
      case "ZodLazy": return mayBeAbsent(def.getter()._def);
      case "ZodPipeline": return mayBeAbsent(def.in._def);
      case "ZodEffects": return def.effect.type === "preprocess" || mayBeAbsent(def.schema._def);
      case "ZodUnion": return def.options.some((option) => mayBeAbsent(option._def));
      default: return def.coerce === true;
    }
  }

  return of(schema as Type);
}
