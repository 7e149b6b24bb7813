import { useState } from "react";
import { Tabs, TabsContent, TabsList, TabsTrigger } from "@/components/ui/tabs";
import { Label } from "@/components/ui/label";
import { Switch } from "@/components/ui/switch";

export default function AccountSettings() {
  const [tab, setTab] = useState("alerts");
  return (
    <div className="p-6">
      <header className="flex justify-between">
        <h1 className="text-xl font-bold">Settings</h1>
        <Tabs value={tab} onValueChange={setTab}>
          <TabsList>
            <TabsTrigger value="alerts">Alerts</TabsTrigger>
            <TabsTrigger value="privacy">Privacy</TabsTrigger>
          </TabsList>
        </Tabs>
      </header>
      <TabsContent value="alerts">
        <Label>Email me <Switch defaultChecked /></Label>
      </TabsContent>
    </div>
  );
}
