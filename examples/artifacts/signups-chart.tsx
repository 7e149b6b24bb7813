import { Bar, BarChart, ResponsiveContainer, XAxis, YAxis } from "recharts";

const signups = [
  { day: "Mon", people: 42 },
  { day: "Tue", people: 58 },
  { day: "Wed", people: 35 },
  { day: "Thu", people: 71 },
];

export default function SignupsChart() {
  return (
    <section className="p-6">
      <h1 className="mb-4 text-xl font-semibold">Sign-ups this week</h1>
      <ResponsiveContainer width="100%" height={240}>
        <BarChart data={signups}>
          <XAxis dataKey="day" />
          <YAxis />
          <Bar dataKey="people" fill="#3569d4" />
        </BarChart>
      </ResponsiveContainer>
    </section>
  );
}
