import { useEffect } from "react";
import { AspectRatio } from "@/components/ui/aspect-ratio";
import * as B from "@/components/ui/breadcrumb";
import { ButtonGroup, ButtonGroupText } from "@/components/ui/button-group";
import * as Car from "@/components/ui/carousel";
import * as C from "@/components/ui/command";
import * as CM from "@/components/ui/context-menu";
import * as D from "@/components/ui/drawer";
import { Empty, EmptyTitle } from "@/components/ui/empty";
import { Field, FieldError, FieldLabel } from "@/components/ui/field";
import * as H from "@/components/ui/hover-card";
import { InputGroup, InputGroupAddon, InputGroupButton, InputGroupInput } from "@/components/ui/input-group";
import * as O from "@/components/ui/input-otp";
import { Item, ItemTitle } from "@/components/ui/item";
import { Kbd } from "@/components/ui/kbd";
import * as M from "@/components/ui/menubar";
import { NativeSelect, NativeSelectOption } from "@/components/ui/native-select";
import * as N from "@/components/ui/navigation-menu";
import * as P from "@/components/ui/pagination";
import * as R from "@/components/ui/resizable";
import * as S from "@/components/ui/sidebar";
import { Toaster as Sonner } from "@/components/ui/sonner";
import { Spinner } from "@/components/ui/spinner";
import { ToastAction } from "@/components/ui/toast";
import { Toaster } from "@/components/ui/toaster";
import { useIsMobile } from "@/hooks/use-mobile";
import { useToast } from "@/hooks/use-toast";
import { toast as notify } from "sonner";

export default function Widgets() {
  const { toast } = useToast();
  useEffect(() => {
    toast({ title: "[toast]", duration: Infinity, action: <ToastAction altText="Undo">Undo</ToastAction> });
    notify.success("[sonner]", { duration: Infinity });
  }, []);
  return (
    <S.SidebarProvider>
      <S.Sidebar>
        <S.SidebarContent><S.SidebarMenu><S.SidebarMenuItem>
          <S.SidebarMenuButton asChild isActive tooltip="Home"><a href="#">[sidebar]</a></S.SidebarMenuButton>
        </S.SidebarMenuItem></S.SidebarMenu></S.SidebarContent>
        <S.SidebarRail />
      </S.Sidebar>
      <S.SidebarInset>
        <S.SidebarTrigger />
        {useIsMobile() || "[desktop]"}
        <AspectRatio ratio={2}>[ratio]</AspectRatio>
        <B.Breadcrumb><B.BreadcrumbList>
          <B.BreadcrumbItem><B.BreadcrumbLink href="#">Home</B.BreadcrumbLink></B.BreadcrumbItem>
          <B.BreadcrumbSeparator />
          <B.BreadcrumbItem><B.BreadcrumbPage>[breadcrumb]</B.BreadcrumbPage></B.BreadcrumbItem>
        </B.BreadcrumbList></B.Breadcrumb>
        <ButtonGroup orientation="vertical"><ButtonGroupText>[group]</ButtonGroupText></ButtonGroup>
        <Car.Carousel opts={{ loop: true }}>
          <Car.CarouselContent><Car.CarouselItem>[carousel]</Car.CarouselItem><Car.CarouselItem>Two</Car.CarouselItem></Car.CarouselContent>
          <Car.CarouselPrevious />
          <Car.CarouselNext />
        </Car.Carousel>
        <C.Command>
          <C.CommandInput />
          <C.CommandList><C.CommandEmpty>None</C.CommandEmpty><C.CommandGroup heading="All"><C.CommandItem>[command]</C.CommandItem></C.CommandGroup></C.CommandList>
        </C.Command>
        <CM.ContextMenu>
          <CM.ContextMenuTrigger>[context]</CM.ContextMenuTrigger>
          <CM.ContextMenuContent><CM.ContextMenuItem inset>Copy</CM.ContextMenuItem></CM.ContextMenuContent>
        </CM.ContextMenu>
        <Empty><EmptyTitle>[empty]</EmptyTitle></Empty>
        <Field orientation="horizontal"><FieldLabel>Name</FieldLabel><FieldError errors={[{ message: "[field]" }]} /></Field>
        <H.HoverCard open><H.HoverCardTrigger>Who</H.HoverCardTrigger><H.HoverCardContent>[hover]</H.HoverCardContent></H.HoverCard>
        <InputGroup><InputGroupInput /><InputGroupAddon align="inline-end"><InputGroupButton>[addon]</InputGroupButton></InputGroupAddon></InputGroup>
        <O.InputOTP maxLength={2} value="§" onChange={() => {}}>
          <O.InputOTPGroup>[<O.InputOTPSlot index={0} /><O.InputOTPSeparator /><O.InputOTPSlot index={1} />]</O.InputOTPGroup>
        </O.InputOTP>
        <Item variant="outline"><ItemTitle>[item]</ItemTitle><Kbd>[kbd]</Kbd><Spinner /></Item>
        <M.Menubar><M.MenubarMenu>
          <M.MenubarTrigger>[menubar]</M.MenubarTrigger>
          <M.MenubarContent><M.MenubarCheckboxItem checked>Wrap</M.MenubarCheckboxItem></M.MenubarContent>
        </M.MenubarMenu></M.Menubar>
        <NativeSelect><NativeSelectOption>[select]</NativeSelectOption></NativeSelect>
        <N.NavigationMenu defaultValue="a"><N.NavigationMenuList><N.NavigationMenuItem value="a">
          <N.NavigationMenuTrigger>Go</N.NavigationMenuTrigger>
          <N.NavigationMenuContent><N.NavigationMenuLink className={N.navigationMenuTriggerStyle()}>[navigation]</N.NavigationMenuLink></N.NavigationMenuContent>
        </N.NavigationMenuItem></N.NavigationMenuList></N.NavigationMenu>
        <P.Pagination><P.PaginationContent>
          <P.PaginationItem><P.PaginationPrevious href="#" /></P.PaginationItem>
          <P.PaginationItem><P.PaginationLink isActive>[page]</P.PaginationLink></P.PaginationItem>
        </P.PaginationContent></P.Pagination>
        <R.ResizablePanelGroup direction="horizontal">
          <R.ResizablePanel defaultSize={30}>[panel]</R.ResizablePanel>
          <R.ResizableHandle withHandle />
          <R.ResizablePanel defaultSize={70} />
        </R.ResizablePanelGroup>
        <D.Drawer>
          <D.DrawerTrigger>[drawer]</D.DrawerTrigger>
          <D.DrawerContent><D.DrawerTitle>Title</D.DrawerTitle><D.DrawerDescription>More</D.DrawerDescription><D.DrawerClose>Done</D.DrawerClose></D.DrawerContent>
        </D.Drawer>
      </S.SidebarInset>
      <Toaster />
      <Sonner />
    </S.SidebarProvider>
  );
}
