import * as accordion from "./accordion";
import * as alert from "./alert";
import * as alertDialog from "./alert-dialog";
import * as avatar from "./avatar";
import * as badge from "./badge";
import * as button from "./button";
import * as calendar from "./calendar";
import * as card from "./card";
import * as chart from "./chart";
import * as checkbox from "./checkbox";
import * as collapsible from "./collapsible";
import * as dialog from "./dialog";
import * as dropdownMenu from "./dropdown-menu";
import * as form from "./form";
import * as input from "./input";
import * as label from "./label";
import * as popover from "./popover";
import * as progress from "./progress";
import * as radioGroup from "./radio-group";
import * as scrollArea from "./scroll-area";
import * as select from "./select";
import * as separator from "./separator";
import * as sheet from "./sheet";
import * as skeleton from "./skeleton";
import * as slider from "./slider";
import * as switchControl from "./switch";
import * as table from "./table";
import * as tabs from "./tabs";
import * as textarea from "./textarea";
import * as toggle from "./toggle";
import * as toggleGroup from "./toggle-group";
import * as tooltip from "./tooltip";

/** What `@/components/ui/NAME` gives, by NAME. */
export const uiModules: Record<string, object> = {
  accordion,
  alert,
  "alert-dialog": alertDialog,
  avatar,
  badge,
  button,
  calendar,
  card,
  chart,
  checkbox,
  collapsible,
  dialog,
  "dropdown-menu": dropdownMenu,
  form,
  input,
  label,
  popover,
  progress,
  "radio-group": radioGroup,
  "scroll-area": scrollArea,
  select,
  separator,
  sheet,
  skeleton,
  slider,
  switch: switchControl,
  table,
  tabs,
  textarea,
  toggle,
  "toggle-group": toggleGroup,
  tooltip,
};
