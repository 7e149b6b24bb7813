import { useState } from "react";
import { AnimatePresence, motion, useMotionValue, useTransform } from "framer-motion";
import { ChevronRight } from "lucide-react";

const deck = [
  { front: "la biblioteca", back: "the library" },
  { front: "el puente", back: "the bridge" },
  { front: "la llave", back: "the key" },
];

export default function Flashcards() {
  const [index, setIndex] = useState(0);
  const [flipped, setFlipped] = useState(false);
  const x = useMotionValue(0);
  const rotate = useTransform(x, [-200, 200], [-15, 15]);

  return (
    <div className="flex h-screen flex-col items-center justify-center gap-6">
      <AnimatePresence mode="wait">
        <motion.div
          key={index}
          drag="x"
          style={{ x, rotate }}
          initial={{ opacity: 0, y: 40 }}
          animate={{ opacity: 1, y: 0, backgroundColor: flipped ? "#dcfce7" : "#e0e7ff" }}
          exit={{ opacity: 0, scale: 0.8 }}
          transition={{ type: "spring", stiffness: 260, damping: 24 }}
          onClick={() => setFlipped(!flipped)}
          className="grid h-48 w-80 place-items-center rounded-2xl text-2xl shadow-xl"
        >
          {flipped ? deck[index].back : deck[index].front}
        </motion.div>
      </AnimatePresence>
      <motion.button layout whileHover={{ scale: 1.1 }} whileTap={{ scale: 0.9 }} onClick={() => setIndex((index + 1) % deck.length)}>
        <ChevronRight />
      </motion.button>
    </div>
  );
}
