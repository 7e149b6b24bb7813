import { useState } from "react";
import { Check } from "lucide-react";
import { Card, CardContent, CardHeader, CardTitle } from "@/components/ui/card";
import { Switch } from "@/components/ui/switch";

const plans = [
  { name: "Starter", price: 9, perks: ["3 projects", "Email support"] },
  { name: "Team", price: 29, perks: ["Unlimited projects", "Audit log"] },
];

export default function PricingTable() {
  const [yearly, setYearly] = useState(false);
  return (
    <div className="grid grid-cols-2 gap-6 p-8">
      <Switch checked={yearly} onCheckedChange={setYearly} />
      {plans.map((plan) => (
        <Card key={plan.name}>
          <CardHeader><CardTitle>{plan.name}</CardTitle></CardHeader>
          <CardContent>
            <p className="text-4xl">${yearly ? plan.price * 10 : plan.price}</p>
            {plan.perks.map((perk) => <p key={perk}><Check size={14} /> {perk}</p>)}
          </div>
        </Card>
      ))}
    </div>
  );
}
