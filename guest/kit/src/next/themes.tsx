import * as original from "next-themes";

/** Its script is for a server to render. React warns of one in a browser, unless it is data. */
function ThemeProvider(props: original.ThemeProviderProps) {
  return <original.ThemeProvider scriptProps={{ type: "application/json" }} {...props} />;
}

export const themes = { ...original, ThemeProvider };
