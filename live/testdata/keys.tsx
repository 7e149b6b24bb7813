import { useEffect, useState } from "react";

export default function Keys() {
  const [seen, setSeen] = useState("");
  useEffect(() => {
    window.addEventListener("keydown", (event) => {
      if (event.key === "ArrowDown" || event.key === " ") event.preventDefault();
      setSeen((all) => `${all}+${event.code}`);
    });
    document.addEventListener("keyup", (event) => setSeen((all) => `${all}-${event.code}`));
  }, []);
  return <output className="block h-[4000px] break-all">{seen}</output>;
}
