export default function Keyboard() {
  const [chosen, setChosen] = useState("none");
  const [name, setName] = useState("");
  return (
    <div className="space-x-4 p-8">
      <DropdownMenu>
        <DropdownMenuTrigger id="menu">Fruit</DropdownMenuTrigger>
        <DropdownMenuContent>
          {["apple", "pear", "plum"].map((fruit) => <DropdownMenuItem key={fruit} onSelect={() => setChosen(fruit)}>{fruit}</DropdownMenuItem>)}
        </DropdownMenuContent>
      </DropdownMenu>
      <Dialog>
        <DialogTrigger id="rename">Rename</DialogTrigger>
        <DialogContent>
          <DialogTitle>Rename</DialogTitle>
          <DialogDescription>Give it a name.</DialogDescription>
          <Input id="name" value={name} onChange={(event) => setName(event.target.value)} />
        </DialogContent>
      </Dialog>
      <output>{chosen}/{name}</output>
    </div>
  );
}
