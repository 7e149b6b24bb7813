import * as sonner from "sonner";
import * as accordion from "./accordion";
import * as alert from "./alert";
import * as alertDialog from "./alert-dialog";
import * as aspectRatio from "./aspect-ratio";
import * as avatar from "./avatar";
import * as badge from "./badge";
import * as breadcrumb from "./breadcrumb";
import * as button from "./button";
import * as calendar from "./calendar";
import * as card from "./card";
import * as carousel from "./carousel";
import * as chart from "./chart";
import * as checkbox from "./checkbox";
import * as collapsible from "./collapsible";
import * as command from "./command";
import * as dialog from "./dialog";
import * as drawer from "./drawer";
import * as form from "./form";
import * as hoverCard from "./hover-card";
import * as input from "./input";
import * as inputOTP from "./input-otp";
import * as label from "./label";
import * as layouts from "./layouts";
import * as menus from "./menus";
import * as navigationMenu from "./navigation-menu";
import * as pagination from "./pagination";
import * as popover from "./popover";
import * as progress from "./progress";
import * as radioGroup from "./radio-group";
import * as resizable from "./resizable";
import * as scrollArea from "./scroll-area";
import * as select from "./select";
import * as separator from "./separator";
import * as sheet from "./sheet";
import * as sidebar from "./sidebar";
import * as skeleton from "./skeleton";
import * as slider from "./slider";
import * as switchControl from "./switch";
import * as table from "./table";
import * as tabs from "./tabs";
import * as textarea from "./textarea";
import * as toast from "./toast";
import * as toggle from "./toggle";
import * as toggleGroup from "./toggle-group";
import * as tooltip from "./tooltip";
import * as mobile from "./use-mobile";

/** What `@/components/ui/NAME` gives, by NAME. */
export const uiModules: Record<string, object> = {
  accordion,
  alert,
  "alert-dialog": alertDialog,
  "aspect-ratio": aspectRatio,
  avatar,
  badge,
  breadcrumb,
  button,
  calendar,
  card,
  carousel,
  chart,
  checkbox,
  collapsible,
  "context-menu": menus.contextMenu,
  dialog,
  drawer,
  "dropdown-menu": menus.dropdownMenu,
  form,
  "hover-card": hoverCard,
  input,
  "input-otp": inputOTP,
  label,
  menubar: menus.menubar,
  "navigation-menu": navigationMenu,
  pagination,
  popover,
  progress,
  "radio-group": radioGroup,
  resizable,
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

/** More of them, whose names are not in scope without an import: they are icons' names, or ones that artifacts declare and forget. */
export const importedUI: Record<string, object> = {
  "button-group": layouts.buttonGroup,
  command,
  empty: layouts.empty,
  field: layouts.field,
  "input-group": layouts.inputGroup,
  item: layouts.item,
  kbd: layouts.kbd,
  "native-select": layouts.nativeSelect,
  sidebar,
  sonner: { Toaster: sonner.Toaster, toast: sonner.toast },
  spinner: layouts.spinner,
  toast: toast.parts,
  toaster: { Toaster: toast.Toaster },
  "use-mobile": mobile,
  "use-toast": toast.hook,
};
