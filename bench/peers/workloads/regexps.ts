(() => {
  const log = Array.from({ length: 4000 }, (_, i) => `2030-01-${10 + (i % 20)} user${i}@example.com GET /items/${i * 7} ${200 + (i % 4) * 100}`).join("\n");
  let found = 0;
  for (let i = 0; i < 2; i++) {
    found += log.match(/\w+@\w+\.com/g)!.length;
    found += log.replace(/(\d{4})-(\d\d)-(\d\d)/g, "$3/$2/$1").length;
    found += log.split("\n").filter((line) => /items\/\d*7 [45]00$/.test(line)).length;
  }
  return found;
})();
