import { MemoryRouter, Routes, Route, Link, NavLink, Outlet, useParams } from "react-router-dom";
import * as Collapsible from "@radix-ui/react-collapsible";

const recipes: Record<string, { name: string; steps: string[] }> = {
  dal: { name: "Red lentil dal", steps: ["Rinse the lentils", "Simmer for 20 minutes", "Add the spiced oil"] },
  soup: { name: "Tomato soup", steps: ["Roast the tomatoes", "Blend with stock"] },
};

const Layout = () => (
  <div className="p-6">
    <NavLink to="/" className={({ isActive }) => (isActive ? "font-bold" : "")}>All recipes</NavLink>
    <Outlet />
  </div>
);

function Recipe() {
  const recipe = recipes[useParams().id!];
  return (
    <Collapsible.Root defaultOpen>
      <Collapsible.Trigger>{recipe.name}</Collapsible.Trigger>
      <Collapsible.Content>
        <ol>{recipe.steps.map((s) => <li key={s}>{s}</li>)}</ol>
      </Collapsible.Content>
    </Collapsible.Root>
  );
}

export default function Cookbook() {
  return (
    <MemoryRouter initialEntries={["/recipes/dal"]}>
      <Routes>
        <Route element={<Layout />}>
          <Route index element={Object.entries(recipes).map(([id, r]) => <Link key={id} to={`/recipes/${id}`}>{r.name}</Link>)} />
          <Route path="recipes/:id" element={<Recipe />} />
        </Route>
      </Routes>
    </MemoryRouter>
  );
}
