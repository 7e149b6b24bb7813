(() => {
  let text = "";
  for (let i = 0; i < 40_000; i++) text += `word${i % 977} `;
  const titled = text.trim().split(" ").map((word) => word[0].toUpperCase() + word.slice(1).padEnd(8, "."));
  const joined = titled.join("-");
  let hash = 0;
  for (let i = 0; i < joined.length; i++) hash = (hash * 31 + joined.charCodeAt(i)) | 0;
  return hash + joined.indexOf("Word976");
})();
