// White's chances through a game. Dots and numbers are HTML, so that they do not stretch.

const MOST_TICKS = 8;
const TICK_MARGIN = 0.02; // of the width
const TICK_STEPS = [1, 2, 5, 10, 20, 50, 100, 500, 2000]; // in moves

function chancesGraph(game, goTo) {
  const plies = game.moves.length;
  const left = (count) => `left:${(100 * count) / plies}%`;
  const curve = [game.start, ...game.moves].map((move, count) => `${count},${100 - move.chances}`);
  const cursor = html("div", { class: "cursor" });
  const dots = game.moves.map((move, index) => {
    const style = `${left(index + 1)};top:${100 - move.chances}%`;
    const title = moveName(game.ply + index, move.san, move.mark);
    return move.mark && html("i", { class: `dot ${MARKS[move.mark].name}`, style, title });
  });
  const step = TICK_STEPS.find((moves) => plies / 2 <= moves * MOST_TICKS);
  const ticks = game.moves.map((_, index) => {
    const number = (game.ply + index + 1) / 2;
    const fits = index + 1 < (1 - TICK_MARGIN) * plies;
    return number % step === 0 && fits && html("span", { style: left(index + 1) }, number);
  });
  function follow(event) {
    const box = plot.getBoundingClientRect();
    if (event.buttons === 1) goTo(Math.round((plies * (event.clientX - box.x)) / box.width));
  }
  const plot = html(
    "div",
    { class: "graph", role: "img", "aria-label": "White's winning chances, move by move" },
    svg(
      "svg",
      { viewBox: `0 0 ${plies} 100`, preserveAspectRatio: "none" },
      svg("polygon", { points: `0,100 ${curve.join(" ")} ${plies},100` }),
      svg("path", { d: `M0 50H${plies}` }),
    ),
    cursor,
    dots,
  );
  plot.onpointerdown = plot.onpointermove = follow;
  return {
    element: html("div", { class: "chances" }, plot, html("div", { class: "ticks faint" }, ticks)),
    show: (count) => (cursor.style.cssText = left(count)),
  };
}
