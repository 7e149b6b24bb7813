// A page that is rendered once before the image is saved. It fills the tables that libraries build on first use, and
// proves that the kit works. It must cause no warning, because React gives most of them only once.
import { useQuery } from "@tanstack/react-query";
import { motion } from "framer-motion";
import { Check } from "lucide-react";
import { useEffect, useState } from "react";
import { Bar, CartesianGrid, ComposedChart, Legend, Line, ResponsiveContainer, Tooltip, XAxis, YAxis } from "recharts";
import { cn } from "../ui/utils";

const points = [3, 1, 4].map((value, i) => ({ name: `Day ${i}`, value }));

export function Trial() {
  const [ready, setReady] = useState(false);
  useEffect(() => setReady(true), []);
  useQuery({ queryKey: ["trial"], queryFn: () => points });
  return (
    <motion.form className={cn("p-2 text-sm", ready && "p-4")} animate={{ opacity: 1 }} initial={{ opacity: 0 }}>
      <Check />
      <input value={(1234.5).toLocaleString() + new Date().toLocaleDateString()} readOnly />
      <ResponsiveContainer width="100%" height={200}>
        <ComposedChart data={points}>
          <CartesianGrid />
          <XAxis dataKey="name" />
          <YAxis />
          <Tooltip />
          <Legend />
          <Bar dataKey="value" />
          <Line dataKey="value" name="trend" />
        </ComposedChart>
      </ResponsiveContainer>
    </motion.form>
  );
}
