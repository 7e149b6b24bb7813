import { useState } from "react";
import { Button } from "@/components/ui/button";
import { Dialog, DialogContent, DialogDescription, DialogTitle } from "@/components/ui/dialog";
import { Input } from "@/components/ui/input";
import { Switch } from "@/components/ui/switch";
import { Tabs, TabsContent, TabsList, TabsTrigger } from "@/components/ui/tabs";

const plans = { free: { seats: 3, price: 0 }, team: { seats: 20, price: 49 } };

export default function TeamSettings() {
  const [members, setMembers] = useState([{ email: "owner@example.com", role: "owner" }]);
  const [inviting, setInviting] = useState(false);
  const [email, setEmail] = useState("");
  const [alerts, setAlerts] = useState({ mail: { on: true } });
  const [plan, setPlan] = useState<keyof typeof plans>("free");
  const invite = async () => {
    await new Promise((resolve) => setTimeout(resolve, 300));
    setMembers((all) => all.concat({ email, role: "member" }));
    setInviting(false);
  };
  return (
    <Tabs defaultValue="members">
      <TabsList>
        <TabsTrigger value="members">Members</TabsTrigger>
        <TabsTrigger value="alerts">Alerts</TabsTrigger>
        <TabsTrigger value="billing">Billing</TabsTrigger>
      </TabsList>
      <TabsContent value="members">
        {members.map((member, i) => <p key={i}>{member.email} ({member.role.toUpperCase()})</p>)}
        <Button onClick={() => setInviting(true)}>Invite</Button>
        <Dialog open={inviting} onOpenChange={setInviting}>
          <DialogContent>
            <DialogTitle>Invite someone</DialogTitle>
            <DialogDescription>They get a link by mail.</DialogDescription>
            <Input type="email" value={email} onChange={(e) => setEmail(e.target.value)} />
            <Button disabled={!email} onClick={invite}>Send</Button>
          </DialogContent>
        </Dialog>
      </TabsContent>
      <TabsContent value="alerts">
        <Switch checked={alerts.mail.on} onCheckedChange={(on) => setAlerts({ mail: { on } })} />
      </TabsContent>
      <TabsContent value="billing">
        <p>{`${plans[plan].seats} seats for $${plans[plan].price}`}</p>
        <Button onClick={() => setPlan("team")}>Upgrade</Button>
      </TabsContent>
    </Tabs>
  );
}
