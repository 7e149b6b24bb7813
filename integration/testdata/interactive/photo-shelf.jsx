import { useReducer } from "react";
import { Image, Star } from "lucide-react";

const photos = Array.from({ length: 7 }, (_, i) => ({ id: i, title: `Harbour ${i + 1}`, taken: `2024-03-1${i}`, size: { w: 400 + i, h: 300 } }));
const perPage = 3;

function reducer(state, action) {
  switch (action.type) {
    case "page":
      return { ...state, page: state.page + action.by };
    case "star":
      return { ...state, starred: new Set(state.starred).add(action.id) };
    case "view":
      return { ...state, view: action.view };
    default:
      return state;
  }
}

export default function PhotoShelf() {
  const [{ page, starred, view }, dispatch] = useReducer(reducer, { page: 0, starred: new Set(), view: "shelf" });
  const shown = photos.slice(page * perPage, (page + 1) * perPage);
  if (view === "about") return <p>Seven photographs. <button onClick={() => dispatch({ type: "view", view: "shelf" })}>Back</button></p>;
  if (view !== "shelf") return null;
  return (
    <div className="p-4">
      <h1>From {shown[0].title}</h1>
      {shown.map((photo) => (
        <figure key={photo.id} onContextMenu={(event) => { event.preventDefault(); dispatch({ type: "star", id: photo.id }); }}>
          <Image /> {`${photo.size.w} by ${photo.size.h}`}, {new Date(photo.taken).toLocaleDateString()} {starred.has(photo.id) && <Star />}
        </figure>
      ))}
      <button disabled={page === 0} onClick={() => dispatch({ type: "page", by: -1 })}>Newer</button>
      <button disabled={(page + 1) * perPage >= photos.length} onClick={() => dispatch({ type: "page", by: 1 })}>Older</button>
      <button onClick={() => dispatch({ type: "view", view: "about" })}>About</button>
    </div>
  );
}
