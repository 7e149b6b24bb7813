import { Receipt } from "lucide-react";
import { useState } from "react";
import { Button } from "@/components/ui/button";
import { Card, CardContent, CardHeader, CardTitle } from "@/components/ui/card";
import { Input } from "@/components/ui/input";

export default function TipSplitter() {
  const [bill, setBill] = useState("84.50");
  const [tip, setTip] = useState(15);
  const each = (Number(bill) * (1 + tip / 100)) / 4;
  return (
    <Card className="m-6 max-w-sm">
      <CardHeader>
        <CardTitle className="flex items-center gap-2">
          <Receipt size={18} /> Split four ways
        </CardTitle>
      </CardHeader>
      <CardContent className="space-y-4">
        <Input type="number" aria-label="Bill" value={bill} onChange={(event) => setBill(event.target.value)} />
        <div className="flex gap-2">
          {[10, 15, 20].map((percent) => (
            <Button key={percent} variant={percent === tip ? "default" : "outline"} onClick={() => setTip(percent)}>
              {percent}%
            </Button>
          ))}
        </div>
        <p className="text-2xl font-bold">{each.toLocaleString("en-US", { style: "currency", currency: "USD" })} each</p>
      </CardContent>
    </Card>
  );
}
