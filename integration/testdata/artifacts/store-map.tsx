import { MapContainer, Marker, Popup } from "react-leaflet";

const stores = [
  { name: "Harbour Street", at: [53.35, -6.26] },
  { name: "Mill Lane", at: [53.33, -6.29] },
];

export default function StoreMap() {
  return (
    <MapContainer center={stores[0].at} zoom={12} className="h-96">
      {stores.map((s) => (
        <Marker key={s.name} position={s.at}><Popup>{s.name}</Popup></Marker>
      ))}
    </MapContainer>
  );
}
