/** Draws from a virtual clock's seeded chance. */
export function chanceOf(clock) {
  const between = (least, most) => least + Math.floor(clock.random() * (most - least + 1));
  return {
    between,
    happens: (probability) => clock.random() < probability,
    pick: (choices) => choices[between(0, choices.length - 1)],
  };
}
