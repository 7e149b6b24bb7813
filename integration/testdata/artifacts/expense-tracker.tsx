import React, { useCallback, useEffect, useMemo, useState } from 'react';
import { Car, Coffee, Film, Home, PiggyBank, Plus, ShoppingBag, Wallet, X, AlertTriangle } from 'lucide-react';
import { Card, CardContent, CardFooter, CardHeader, CardTitle } from '@/components/ui/card';
import { Alert, AlertDescription, AlertTitle } from '@/components/ui/alert';
import { Button } from '@/components/ui/button';
import { Input } from '@/components/ui/input';
import { Label } from '@/components/ui/label';
import { Progress } from '@/components/ui/progress';
import { Select, SelectContent, SelectItem, SelectTrigger, SelectValue } from '@/components/ui/select';
import { Bar, BarChart, CartesianGrid, ResponsiveContainer, Tooltip, XAxis, YAxis } from 'recharts';

const CATEGORIES = {
  housing: { label: 'Housing', icon: Home, budget: 1400, tint: 'bg-blue-100 text-blue-700' },
  food: { label: 'Food', icon: Coffee, budget: 450, tint: 'bg-amber-100 text-amber-700' },
  transport: { label: 'Transport', icon: Car, budget: 180, tint: 'bg-green-100 text-green-700' },
  shopping: { label: 'Shopping', icon: ShoppingBag, budget: 200, tint: 'bg-pink-100 text-pink-700' },
  fun: { label: 'Going out', icon: Film, budget: 120, tint: 'bg-purple-100 text-purple-700' },
};

type Category = keyof typeof CATEGORIES;

interface Expense {
  id: number;
  title: string;
  amount: number;
  category: Category;
  date: Date;
}

const STARTING: Expense[] = [
  { id: 1, title: 'Rent', amount: 1350, category: 'housing', date: new Date('2025-02-01') },
  { id: 2, title: 'Groceries', amount: 86.4, category: 'food', date: new Date('2025-02-03') },
  { id: 3, title: 'Bus pass', amount: 64, category: 'transport', date: new Date('2025-02-03') },
  { id: 4, title: 'Cinema', amount: 28, category: 'fun', date: new Date('2025-02-08') },
  { id: 5, title: 'Winter boots', amount: 219.99, category: 'shopping', date: new Date('2025-02-11') },
  { id: 6, title: 'Groceries', amount: 102.15, category: 'food', date: new Date('2025-02-14') },
];

const money = (n: number) => n.toLocaleString(undefined, { style: 'currency', currency: 'USD' });

function useStored<T>(key: string, initial: T) {
  const [value, setValue] = useState<T>(initial);

  useEffect(() => {
    if (!localStorage.getItem(key)) localStorage.setItem(key, JSON.stringify(initial));
    setValue(JSON.parse(localStorage.getItem(key)!));
  }, [key]);

  const store = useCallback(
    (next: T) => {
      localStorage.setItem(key, JSON.stringify(next));
      setValue(next);
    },
    [key],
  );

  return [value, store] as const;
}

const ExpenseRow = ({ expense, onRemove }: { expense: Expense; onRemove: () => void }) => {
  const { icon: Icon, tint, label } = CATEGORIES[expense.category];
  return (
    <li className="flex items-center gap-3 py-2">
      <span className={`rounded-full p-2 ${tint}`} title={label}>
        <Icon size={16} />
      </span>
      <div className="flex-1">
        <p className="font-medium">{expense.title}</p>
        <p className="text-xs text-gray-500">{expense.date.toLocaleDateString('en-US', { month: 'short', day: 'numeric' })}</p>
      </div>
      <span className="tabular-nums">{money(expense.amount)}</span>
      <Button variant="ghost" size="icon" aria-label={`Remove ${expense.title}`} onClick={onRemove}>
        <X size={14} />
      </Button>
    </li>
  );
};

const NewExpense = ({ onAdd }: { onAdd: (expense: Expense) => void }) => {
  const [title, setTitle] = useState('');
  const [amount, setAmount] = useState('');
  const [category, setCategory] = useState<Category>('food');
  const valid = title.trim() !== '' && Number(amount) > 0;

  const submit = (e: React.FormEvent) => {
    e.preventDefault();
    if (!valid) return;
    onAdd({ id: Date.now(), title, amount: Number(amount), category, date: new Date() });
    setTitle('');
    setAmount('');
  };

  return (
    <form onSubmit={submit}>
      <Card>
        <CardHeader>
          <CardTitle>Add an expense</CardTitle>
        </CardHeader>
        <CardContent className="grid gap-3">
          <Label htmlFor="title">What for?</Label>
          <Input id="title" value={title} onChange={(e) => setTitle(e.target.value)} />
          <Label htmlFor="amount">How much?</Label>
          <Input id="amount" type="number" step="0.01" value={amount} onChange={(e) => setAmount(e.target.value)} />
          <Select value={category} onValueChange={(c) => setCategory(c as Category)}>
            <SelectTrigger>
              <SelectValue />
            </SelectTrigger>
            <SelectContent>
              {Object.entries(CATEGORIES).map(([key, c]) => (
                <SelectItem key={key} value={key}>
                  {c.label}
                </SelectItem>
              ))}
            </SelectContent>
          </Select>
        </CardContent>
        <CardFooter>
          <Button type="submit" disabled={!valid} className="w-full">
            <Plus size={16} /> Add
          </Button>
        </CardFooter>
      </Card>
    </form>
  );
};

export default function ExpenseTracker() {
  const [expenses, setExpenses] = useStored('expenses', STARTING);

  const totals = useMemo(
    () =>
      (Object.keys(CATEGORIES) as Category[]).map((key) => ({
        key,
        name: CATEGORIES[key].label,
        budget: CATEGORIES[key].budget,
        spent: expenses.filter((e) => e.category === key).reduce((sum, e) => sum + e.amount, 0),
      })),
    [expenses],
  );
  const spent = totals.reduce((sum, t) => sum + t.spent, 0);
  const budget = totals.reduce((sum, t) => sum + t.budget, 0);
  const over = totals.filter((t) => t.spent > t.budget);

  return (
    <div className="mx-auto grid max-w-5xl gap-6 p-6 md:grid-cols-3">
      <header className="flex items-center gap-6 md:col-span-3">
        <h1 className="mr-auto text-3xl font-bold">February</h1>
        <span className="flex gap-2"><Wallet /> {money(spent)} spent</span>
        <span className="flex gap-2"><PiggyBank /> {money(budget - spent)} left</span>
      </header>

      {over.length > 0 && (
        <Alert variant="destructive" className="md:col-span-3">
          <AlertTriangle className="h-4 w-4" />
          <AlertTitle>Over budget</AlertTitle>
          <AlertDescription>{over.map((t) => t.name).join(', ')}</AlertDescription>
        </Alert>
      )}

      <Card className="md:col-span-2">
        <CardHeader>
          <CardTitle>Spending against budget</CardTitle>
        </CardHeader>
        <CardContent className="space-y-3">
          <ResponsiveContainer width="100%" height={220}>
            <BarChart data={totals}>
              <CartesianGrid strokeDasharray="3 3" />
              <XAxis dataKey="name" />
              <YAxis />
              <Tooltip formatter={(v: number) => money(v)} />
              <Bar dataKey="budget" fill="#e5e7eb" />
              <Bar dataKey="spent" fill="#4f46e5" />
            </BarChart>
          </ResponsiveContainer>
          {totals.map((t) => (
            <div key={t.key}>
              <p className="text-sm">{t.name}</p>
              <Progress value={(t.spent / t.budget) * 100} />
            </div>
          ))}
        </CardContent>
      </Card>

      <NewExpense onAdd={(expense) => setExpenses([expense, ...expenses])} />

      <ul className="divide-y md:col-span-3">
        {expenses.map((expense) => (
          <ExpenseRow key={expense.id} expense={expense} onRemove={() => setExpenses(expenses.filter((e) => e !== expense))} />
        ))}
      </ul>
    </div>
  );
}
