export default function Counter({ step = 1 }) {
  const [count, setCount] = useState(0);
  const add = () => {
    setCount(count + step);
    emit("count", count + step);
  };
  return <button className="rounded-lg border bg-[#2563eb] p-4" onClick={add}>Count: {count}</button>;
}
