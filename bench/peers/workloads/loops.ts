(() => {
  const composite = new Uint8Array(500_000);
  let sum = 0;
  for (let n = 2; n < composite.length; n++) {
    if (composite[n]) continue;
    for (let multiple = n * 2; multiple < composite.length; multiple += n) composite[multiple] = 1;
    sum = (sum + n) % 1_000_003;
  }
  let x = 0.5;
  for (let i = 0; i < 500_000; i++) x = 3.7 * x * (1 - x);
  return sum + Math.floor(x * 1000);
})();
