export default function Menu() {
  const [fruit, setFruit] = useState("apple");
  const [size, setSize] = useState([0]);
  return (
    <div className="space-y-6 p-24">
      <Select value={fruit} onValueChange={setFruit}>
        <SelectTrigger id="fruit" className="w-40"><SelectValue /></SelectTrigger>
        <SelectContent>
          <SelectItem value="apple">Apple</SelectItem>
          <SelectItem value="pear" data-pear>Pear</SelectItem>
        </SelectContent>
      </Select>
      <Slider id="size" value={size} onValueChange={setSize} max={10} />
      <output>{fruit} {size[0]}</output>
    </div>
  );
}
