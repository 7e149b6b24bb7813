// next/navigation and next/router with one page, at the root. Going elsewhere does nothing.
import { noop, noops } from "../browser/define";
import { partOf } from "../browser/madeup";
import { page } from "../browser/page";

const go = () => page.inert("Next's router");
const router = { push: go, replace: go, ...noops("back forward refresh prefetch") };
const search = new URLSearchParams();
const params = partOf("the route", {});

/** Next ends the render by throwing, so what follows such a call was never meant to run. */
const leaves = (name: string) => (): never => {
  page.lacks(`The page that ${name}() leads to`);
  throw new Error(`${name}() has no page to go to here`);
};

export const navigation = {
  useRouter: () => router,
  usePathname: () => "/",
  useSearchParams: () => search,
  useParams: () => params,
  useSelectedLayoutSegment: () => null,
  useSelectedLayoutSegments: () => [],
  redirect: leaves("redirect"),
  notFound: leaves("notFound"),
};

const pagesRouter = partOf("Next's router", {
  ...{ ...router, reload: noop, events: noops("on off emit") },
  ...{ pathname: "/", route: "/", asPath: "/", query: params, isReady: true },
});

export const pages = { default: pagesRouter, useRouter: () => pagesRouter };
