import { useState } from "react";

// Each render takes `delay`, as one beside a chart does.
export default function Typing({ delay = 0 }) {
  const [text, setText] = useState("");
  const [digits, setDigits] = useState("");
  const [tag, setTag] = useState("");
  const [tags, setTags] = useState<string[]>([]);
  const [scale, setScale] = useState("0");
  const [sent, setSent] = useState<string[]>([]);
  for (const end = Date.now() + delay; Date.now() < end; );
  const addTag = (event) => {
    if (event.key !== ",") return;
    event.preventDefault();
    setTags([...tags, tag]);
    setTag("");
  };
  return (
    <div onKeyDown={(event) => emit("key", event.key)}>
      <form onSubmit={(event) => (event.preventDefault(), setSent([...sent, text]), setText(""))}>
        <input id="text" value={text} onChange={(event) => (emit("edit"), setText(event.target.value))} />
        <button disabled={!text}>Send</button>
      </form>
      <input id="digits" value={digits} onChange={({ target }) => /^\d*$/.test(target.value) && setDigits(target.value)} />
      <input id="tag" value={tag} onChange={(event) => setTag(event.target.value)} onKeyDown={addTag} />
      <input id="scale" type="range" value={scale} onChange={(event) => (emit("edit"), setScale(event.target.value))} />
      <output>{[text, sent, digits, tags, scale].join("|")}</output>
    </div>
  );
}
