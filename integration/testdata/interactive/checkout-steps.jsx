import React, { useState } from "react";
import { Check, Lock, Truck } from "lucide-react";

const steps = [
  { id: "contact", title: "Contact", icon: Check },
  { id: "shipping", title: "Shipping", icon: Truck },
  { id: "payment", title: "Payment", icon: Lock },
  { id: "review", title: "Review", icon: Check },
];
const rates = { standard: { price: 4.5, days: 5 }, express: { price: 12, days: 2 }, pickup: { price: 0, days: 1 } };
const money = (amount) => "$" + amount.toFixed(2);

export default function Checkout() {
  const [at, setAt] = useState(0);
  const [form, setForm] = useState({ email: "", method: "standard", card: "" });
  const [order, setOrder] = useState(null);
  const update = (event) => setForm({ ...form, [event.target.name]: event.target.value });
  const step = steps[at];
  const Icon = step.icon;
  const next = (event) => {
    event.preventDefault();
    if (at < steps.length - 1) setAt(at + 1);
    else setTimeout(() => setOrder({ id: 1042, domain: form.email.split("@")[1].toUpperCase() }), 600);
  };
  if (order) return <p className="p-6">Order {order.id} is on its way. We wrote to you at {order.domain}.</p>;
  return (
    <form onSubmit={next} className="max-w-md p-6 space-y-4">
      <h1 className="flex gap-2"><Icon /> {step.title}</h1>
      {step.id === "contact" && <input name="email" type="email" required placeholder="Email" value={form.email} onChange={update} />}
      {step.id === "shipping" && ["standard", "express", "pickup"].map((method) => (
        <label key={method} className="block">
          <input type="radio" name="method" value={method} checked={form.method === method} onChange={update} /> {method}
        </label>
      ))}
      {step.id === "payment" && <input name="card" required inputMode="numeric" maxLength={16} value={form.card} onChange={update} />}
      {step.id === "review" && <p>{`Card ending ${form.card.slice(-4)}, in ${rates[form.method].days} days`}</p>}
      <p>Total {money(48 + rates[form.method].price)}</p>
      <button type="button" disabled={at === 0} onClick={() => setAt(at - 1)}>Back</button>
      <button type="submit">{at === steps.length - 1 ? "Place order" : "Continue"}</button>
    </form>
  );
}
