declare module "cellblock:params" {
  const params: { readonly env?: string };
  export default params;
}
