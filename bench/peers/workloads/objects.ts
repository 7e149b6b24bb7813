(() => {
  let seed = 1;
  const rows = Array.from({ length: 30_000 }, (_, id) => {
    seed = (seed * 48271) % 2147483647;
    return { id, group: `g${seed % 100}`, amount: seed % 10_000 };
  });
  rows.sort((a, b) => a.amount - b.amount || a.id - b.id);
  const totals = new Map<string, number>();
  for (const { group, amount } of rows) totals.set(group, (totals.get(group) ?? 0) + amount);
  return rows.filter((row) => row.amount > 5000).map((row) => ({ ...row, late: true })).length + totals.get("g7")!;
})();
