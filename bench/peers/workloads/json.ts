(() => {
  const rows = Array.from({ length: 2000 }, (_, id) => ({ id, name: `item ${id}`, price: id / 8, tags: ["a", "b"], stock: { open: id % 2 === 0 } }));
  let size = 0;
  for (let i = 0; i < 8; i++) {
    const text = JSON.stringify(rows);
    size += text.length + JSON.parse(text).length;
  }
  return size;
})();
