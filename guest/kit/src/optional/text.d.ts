declare module "*/index.mjs" {
  const text: string;
  export default text;
}
