import { useEffect, useState } from "react";
import { Input } from "@/components/ui/input";

export default function ProductFilter() {
  const products = [
    { name: "Kettle", price: 39 },
    { name: "Toaster", price: 54 },
  ];
  const [search, setSearch] = useState("");
  const [shown, setShown] = useState(products);

  useEffect(() => {
    setShown(products.filter((p) => p.name.toLowerCase().includes(search)));
  }, [products, search]);

  return (
    <div className="p-6">
      <Input value={search} onChange={(e) => setSearch(e.target.value)} />
      {shown.map((p) => <p key={p.name}>{p.name}: ${p.price}</p>)}
    </div>
  );
}
