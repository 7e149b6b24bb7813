// The brand icons that Lucide 1.0 dropped, from its last release that had them.
import {
  Chromium, Codepen, Codesandbox, Dribbble, Facebook, Figma, Framer, Github, Gitlab, Instagram, Linkedin, Pocket,
  RailSymbol, Slack, Trello, Twitch, Twitter, Youtube,
} from "lucide-brands";

const icons = {
  Chrome: Chromium, Chromium, Codepen, Codesandbox, Dribbble, Facebook, Figma, Framer, Github, Gitlab, Instagram, Linkedin,
  Pocket, RailSymbol, Slack, Trello, Twitch, Twitter, Youtube,
};

/** Each icon under the three names that Lucide exports it by. */
export const brandIcons: Record<string, unknown> = Object.fromEntries(
  Object.entries(icons).flatMap(([name, icon]) => [name, `${name}Icon`, `Lucide${name}`].map((alias) => [alias, icon])),
);
