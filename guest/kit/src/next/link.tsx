import type { ComponentProps } from "react";

const routerProps = ["as", "replace", "scroll", "shallow", "passHref", "prefetch", "locale", "legacyBehavior", "onNavigate"];

/** next/link without a router: a plain anchor. */
export default function Link({ href, ...props }: Omit<ComponentProps<"a">, "href"> & { href: string | { pathname?: string } }) {
  if (href == null) throw new Error("The prop `href` expects a `string` or `object` in `<Link>`, but got `undefined` instead.");
  if ("legacyBehavior" in props) return props.children;
  const rest = Object.fromEntries(Object.entries(props).filter(([name]) => !routerProps.includes(name)));
  return <a href={typeof href === "string" ? href : href.pathname} {...rest} />;
}
