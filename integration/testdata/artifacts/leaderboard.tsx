import { useEffect, useMemo, useState } from "react";
import { Loader2, Medal } from "lucide-react";

type Team = { name: string; points: number };

export default function Leaderboard() {
  const [teams, setTeams] = useState<Team[] | null>(null);

  useEffect(() => {
    const id = setTimeout(() => setTeams([{ name: "Otters", points: 41 }, { name: "Herons", points: 57 }]), 500);
    return () => clearTimeout(id);
  }, []);

  if (!teams) return <Loader2 className="animate-spin" />;

  const ranked = useMemo(() => [...teams].sort((a, b) => b.points - a.points), [teams]);

  return (
    <ol>
      {ranked.map((team, i) => <li key={team.name}>{i === 0 && <Medal />} {team.name}: {team.points}</li>)}
    </ol>
  );
}
