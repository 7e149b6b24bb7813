import { Package } from "lucide-react";
import { Card, CardContent } from "@/components/ui/card";
import { Progress } from "@/components/ui/progres";

export default function OrderStatus() {
  return (
    <Card>
      <CardContent className="space-y-2 pt-6">
        <p className="flex gap-2"><Package /> Out for delivery</p>
        <Progress value={75} />
      </CardContent>
    </Card>
  );
}
