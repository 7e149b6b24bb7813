export default function Countdown() {
  const [left, setLeft] = useState(5);
  useEffect(() => {
    if (left === 0) return;
    const id = setTimeout(() => setLeft(left - 1), 20);
    return () => clearTimeout(id);
  }, [left]);
  return <p>{left || "Lift-off"}</p>;
}
