import { createElement, lazy, Suspense, type ComponentType } from "react";

type Loaded = ComponentType<object> | { default: ComponentType<object> };

/** next/dynamic, as it is in the browser. */
export default function dynamic(load: () => Promise<Loaded>, options: { loading?: ComponentType<{ isLoading: boolean }> } = {}) {
  const Component = lazy(async () => {
    const loaded = await load();
    return { default: "default" in loaded ? loaded.default : loaded };
  });
  return function Dynamic(props: object) {
    return (
      <Suspense fallback={options.loading ? createElement(options.loading, { isLoading: true }) : null}>
        <Component {...props} />
      </Suspense>
    );
  };
}
