// Change a weight, and give the milliseconds until the frame that shows it has been painted.
async (weight) => {
  const box = document.querySelector('#fields [title="w2_1_1"] input');
  await new Promise((idle) => setTimeout(idle, 150)); // as between two keys
  const start = performance.now();
  box.value = weight;
  box.dispatchEvent(new Event("input"));
  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  return performance.now() - start;
}
