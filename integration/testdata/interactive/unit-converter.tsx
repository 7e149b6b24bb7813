import { useState } from "react";
import { Select, SelectContent, SelectItem, SelectTrigger, SelectValue } from "@/components/ui/select";

const units: Record<string, Record<string, number>> = {
  length: { metre: 1, foot: 0.3048, mile: 1609.34 },
  mass: { kilogram: 1, pound: 0.4536 },
  volume: { litre: 1, gallon: 3.785, cup: 0.2366 },
};
const precisions = [{ digits: 0 }, { digits: 1 }, { digits: 2 }, { digits: 4 }, { digits: 6 }];

export default function Converter() {
  const [family, setFamily] = useState("length");
  const [unit, setUnit] = useState("metre");
  const [amount, setAmount] = useState(1);
  const [precision, setPrecision] = useState(2);
  const choose = (name: string) => {
    setFamily(name);
    setUnit(Object.keys(units[name])[0]);
  };
  const base = amount * units[family][unit];
  return (
    <div className="p-6 space-y-2">
      <Select value={family} onValueChange={choose}>
        <SelectTrigger><SelectValue /></SelectTrigger>
        <SelectContent>
          {["length", "mass", "volume"].map((name) => <SelectItem key={name} value={name}>{name}</SelectItem>)}
        </SelectContent>
      </Select>
      <input type="number" value={amount} onChange={(e) => setAmount(Number(e.target.value))} />
      <select value={unit} onChange={(e) => setUnit(e.target.value)}>
        {Object.keys(units[family]).map((name) => <option key={name}>{name}</option>)}
      </select>
      <input type="range" min={0} max={precisions.length - 1} value={precision} onChange={(e) => setPrecision(Number(e.target.value))} />
      <p>You entered {amount.toFixed(1)}</p>
      {Object.entries(units[family]).map(([name, size]) => <p key={name}>{(base / size).toFixed(precisions[precision].digits)} {name}</p>)}
    </div>
  );
}
