import { createContext, useContext, useState, type ReactNode } from "react";
import { brand } from "@brand";
import { cn } from "@/lib/utils";
import "./card.css";

const Inside = createContext(false);

export function Card({ children }: { children: ReactNode }) {
  const [name] = useState(brand);
  return (
    <Inside.Provider value={true}>
      <section className={cn("own-card")} title={name}>{children}</section>
    </Inside.Provider>
  );
}

export function CardRibbon() {
  if (!useContext(Inside)) throw new Error("CardRibbon needs a Card");
  return <b>new</b>;
}
