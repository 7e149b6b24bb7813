import { MemoryRouter, Route, Routes, useNavigate } from 'react-router-dom';
import { ArrowLeft } from 'lucide-react';

export default function Checkout() {
  const navigate = useNavigate();
  return (
    <MemoryRouter>
      <button onClick={() => navigate(-1)}><ArrowLeft /> Back</button>
      <Routes>
        <Route path="/" element={<h1>Your basket</h1>} />
        <Route path="/pay" element={<h1>Payment</h1>} />
      </Routes>
    </MemoryRouter>
  );
}
