import { useEffect, useRef, useState } from "react";
import Link from "next/link";
import Image from "next/image";
import { Github, Twitter, Zap, Shield, Globe, Moon, Sun, Menu } from "lucide-react";
import { Accordion, AccordionContent, AccordionItem, AccordionTrigger } from "@/components/ui/accordion";
import { Sheet, SheetContent, SheetDescription, SheetTitle, SheetTrigger } from "@/components/ui/sheet";
import { Button } from "@/components/ui/button";

const features = [
  { icon: Zap, title: "Quick", text: "Deploys finish in seconds." },
  { icon: Shield, title: "Private", text: "Your data stays in your region." },
  { icon: Globe, title: "Close by", text: "Served from forty cities." },
];

function Reveal({ children }: { children: React.ReactNode }) {
  const ref = useRef<HTMLDivElement>(null);
  const [seen, setSeen] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver(([entry]) => entry.isIntersecting && setSeen(true), { threshold: 0.2 });
    observer.observe(ref.current!);
    return () => observer.disconnect();
  }, []);
  return <div ref={ref} className={seen ? "opacity-100" : "opacity-0"}>{children}</div>;
}

export default function LandingPage() {
  const [dark, setDark] = useState(false);
  const [scrolled, setScrolled] = useState(false);

  useEffect(() => {
    const media = window.matchMedia("(prefers-color-scheme: dark)");
    const follow = () => setDark(media.matches);
    const onScroll = () => setScrolled(window.scrollY > 20);
    follow();
    media.addEventListener("change", follow);
    window.addEventListener("scroll", onScroll, { passive: true });
    return () => {
      media.removeEventListener("change", follow);
      window.removeEventListener("scroll", onScroll);
    };
  }, []);

  useEffect(() => {
    document.documentElement.classList.toggle("dark", dark);
    document.documentElement.style.setProperty("--accent", dark ? "#a5b4fc" : "#4f46e5");
  }, [dark]);

  return (
    <div>
      <nav className={`sticky top-0 flex items-center gap-4 p-4 ${scrolled ? "shadow" : ""}`}>
        <Link href="/" className="mr-auto font-bold">Harbour</Link>
        <button onClick={() => setDark(!dark)}>{dark ? <Sun /> : <Moon />}</button>
        <Sheet>
          <SheetTrigger><Menu /></SheetTrigger>
          <SheetContent side="left">
            <SheetTitle>Menu</SheetTitle>
            <SheetDescription>Pricing, docs and status.</SheetDescription>
          </SheetContent>
        </Sheet>
      </nav>
      <header className="py-20 text-center">
        <h1 className="text-5xl font-extrabold">Ship on Fridays</h1>
        <Image src="/hero.png" alt="The dashboard" width={640} height={360} priority />
        <Button size="lg" onClick={() => document.getElementById("faq")?.scrollIntoView({ behavior: "smooth" })}>Learn more</Button>
        <Button asChild variant="link"><Link href="/docs">Read the docs</Link></Button>
      </header>
      <section className="grid grid-cols-3 gap-6 px-10">
        {features.map(({ icon: Icon, title, text }) => (
          <Reveal key={title}>
            <Icon className="text-indigo-600" />
            <h2 className="font-semibold">{title}</h2>
            <p>{text}</p>
          </Reveal>
        ))}
      </section>
      <Accordion id="faq" type="single" collapsible defaultValue="free" className="mx-auto max-w-xl">
        <AccordionItem value="free">
          <AccordionTrigger>Is there a free plan?</AccordionTrigger>
          <AccordionContent>Yes, for three projects.</AccordionContent>
        </AccordionItem>
      </Accordion>
      <footer className="flex justify-center gap-4 p-8">
        <Github /> <Twitter /> &copy; {new Date().getFullYear()}
      </footer>
    </div>
  );
}
