import { useRef, useState } from "react";

export default function Form({ delay = 0 }) {
  const [form, setForm] = useState({ name: "", code: "", plan: "free", terms: false });
  const [line, setLine] = useState("");
  const [lines, setLines] = useState<string[]>([]);
  const [sent, setSent] = useState("");
  const name = useRef<HTMLInputElement>(null);
  const stall = () => {
    for (const end = Date.now() + delay; Date.now() < end; );
  };
  const set = (change: object) => {
    stall();
    setForm({ ...form, ...change });
  };
  const sendLine = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    stall();
    setLines([...lines, line]);
    setLine("");
  };
  return (
    <form onSubmit={(event) => setSent(JSON.stringify({ ...form, note: event.currentTarget.elements.note.value }))}>
      <input id="name" ref={name} value={form.name} onChange={(event) => set({ name: event.target.value })} />
      <input id="code" value={form.code} onChange={(event) => set({ code: event.target.value.replace(/\d/g, "").toUpperCase() })} />
      <input name="note" defaultValue="none" />
      <select value={form.plan} onChange={(event) => set({ plan: event.target.value })}>
        <option value="free">Free</option>
        <option value="team">Team</option>
      </select>
      <input id="terms" type="checkbox" checked={form.terms} onChange={(event) => set({ terms: event.target.checked })} />
      <label htmlFor="terms">Terms</label>
      <textarea value={line} onChange={(event) => setLine(event.target.value)} onKeyDown={sendLine} />
      <button id="send">Send</button>
      <button id="back" type="button" onClick={() => (name.current.focus(), setSent("back"))}>Back</button>
      <p id="echo">{form.name}</p>
      <p id="lines">{lines.join("|")}/{line}</p>
      <output>{sent}</output>
    </form>
  );
}
