// Every UI component of the kit, with names in scope. Interaction opens each overlay.
export default function EveryWidget() {
  return (
    <Card>
      <CardHeader><CardTitle>Widgets</CardTitle><CardDescription><Badge>all</Badge></CardDescription></CardHeader>
      <CardContent>
        <Alert><AlertTitle>Note</AlertTitle><AlertDescription>Text</AlertDescription></Alert>
        <form onSubmit={(e) => e.preventDefault()}>
          <Label htmlFor="n">Name</Label><Input id="n" /><Textarea />
          <Select name="fruit">
            <SelectTrigger><SelectValue placeholder="Fruit" /></SelectTrigger>
            <SelectContent><SelectItem value="a">Apple</SelectItem><SelectItem value="p">Pear</SelectItem></SelectContent>
          </Select>
          <Slider defaultValue={[3]} max={10} /><Switch /><Checkbox />
          <RadioGroup defaultValue="x"><RadioGroupItem value="x" /><RadioGroupItem value="y" /></RadioGroup>
          <Button type="submit">Save</Button>
        </form>
        <Tabs defaultValue="1">
          <TabsList><TabsTrigger value="1">One</TabsTrigger><TabsTrigger value="2">Two</TabsTrigger></TabsList>
          <TabsContent value="1"><Progress value={40} /></TabsContent>
          <TabsContent value="2"><ScrollArea className="h-24"><Skeleton /><Separator /></ScrollArea></TabsContent>
        </Tabs>
        <Toggle>Bold</Toggle>
        <ToggleGroup type="single"><ToggleGroupItem value="l">Left</ToggleGroupItem></ToggleGroup>
        <Table><TableBody><TableRow><TableCell><Avatar><AvatarImage src="a.png" /><AvatarFallback>A</AvatarFallback></Avatar></TableCell></TableRow></TableBody></Table>
        <Dialog><DialogTrigger>Dialog</DialogTrigger><DialogContent><DialogTitle>T</DialogTitle><DialogDescription>D</DialogDescription></DialogContent></Dialog>
        <AlertDialog>
          <AlertDialogTrigger>Delete</AlertDialogTrigger>
          <AlertDialogContent><AlertDialogTitle>T</AlertDialogTitle><AlertDialogDescription>D</AlertDialogDescription><AlertDialogCancel>No</AlertDialogCancel></AlertDialogContent>
        </AlertDialog>
        <Sheet><SheetTrigger>Sheet</SheetTrigger><SheetContent><SheetTitle>T</SheetTitle><SheetDescription>D</SheetDescription></SheetContent></Sheet>
        <Popover><PopoverTrigger>Popover</PopoverTrigger><PopoverContent>Inside</PopoverContent></Popover>
        <Tooltip><TooltipTrigger>Hint</TooltipTrigger><TooltipContent>Tip</TooltipContent></Tooltip>
        <DropdownMenu><DropdownMenuTrigger>Menu</DropdownMenuTrigger><DropdownMenuContent><DropdownMenuItem>Item</DropdownMenuItem></DropdownMenuContent></DropdownMenu>
        <Accordion type="single" collapsible><AccordionItem value="a"><AccordionTrigger>More</AccordionTrigger><AccordionContent>Body</AccordionContent></AccordionItem></Accordion>
        <Collapsible><CollapsibleTrigger>Fold</CollapsibleTrigger><CollapsibleContent><Last /></CollapsibleContent></Collapsible>
      </CardContent>
    </Card>
  );
}

// The last control proves that the interaction got past every overlay.
function Last() {
  return <button onClick={() => { throw new Error("reached the end"); }}>Last</button>;
}
