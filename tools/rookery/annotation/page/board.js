// Positions and their diagrams. A position maps squares such as "e4" to letters such as "P".
// Every move comes from the data and is legal, so only its effect is worked out here.

const SQUARE = 45; // the size that the pieces are drawn for
const FILES = "abcdefgh";
const NULL_MOVE = "0000";

function positionOf(fen) {
  const position = {};
  fen.split(" ")[0].split("/").forEach((row, index) => {
    [...row.replace(/\d/g, (count) => " ".repeat(count))].forEach((piece, file) => {
      if (piece !== " ") position[FILES[file] + (8 - index)] = piece;
    });
  });
  return position;
}

const squaresOf = (uci) => [uci.slice(0, 2), uci.slice(2, 4)];
const fileOf = (square) => FILES.indexOf(square[0]);
const isWhitePiece = (piece) => piece < "a";

// Castling is written as the king's two steps, or as the king taking its own rook.
function castlingRook(position, uci) {
  const [from, to] = squaresOf(uci);
  if (position[from].toUpperCase() !== "K") return null;
  if (position[to]) return isWhitePiece(position[to]) === isWhitePiece(position[from]) ? to : null;
  return Math.abs(fileOf(to) - fileOf(from)) === 2 ? (to > from ? "h" : "a") + from[1] : null;
}

function afterMove(before, uci) {
  if (uci === NULL_MOVE) return before;
  const [from, to] = squaresOf(uci);
  const [position, piece, rook] = [{ ...before }, before[from], castlingRook(before, uci)];
  delete position[from];
  if (rook) {
    delete position[rook];
    position[(rook > from ? "g" : "c") + from[1]] = piece;
    position[(rook > from ? "f" : "d") + from[1]] = before[rook];
    return position;
  }
  if (piece.toUpperCase() === "P" && !before[to]) delete position[to[0] + from[1]]; // en passant
  position[to] = uci[4] ? (isWhitePiece(piece) ? uci[4].toUpperCase() : uci[4]) : piece;
  return position;
}

function longName(position, uci) {
  const [from, to] = squaresOf(uci);
  if (castlingRook(position, uci)) return to > from ? "O-O" : "O-O-O";
  const letter = position[from].toUpperCase().replace("P", "");
  const takes = position[to] || (!letter && from[0] !== to[0]);
  return `${letter}${from}${takes ? "x" : "-"}${to}${uci[4] ? `=${uci[4].toUpperCase()}` : ""}`;
}

function corner(square, flipped) {
  const [file, row] = [fileOf(square), 8 - square[1]];
  return { x: SQUARE * (flipped ? 7 - file : file), y: SQUARE * (flipped ? 7 - row : row) };
}

function squareAt(board, event, flipped) {
  const box = board.getBoundingClientRect();
  const shares = [(event.clientX - box.x) / box.width, (event.clientY - box.y) / box.height];
  const [file, row] = shares.map((share) => Math.floor(8 * (flipped ? 1 - share : share)));
  return `${FILES[file]}${8 - row}`;
}

function arrow(uci, kind, flipped) {
  const [from, to] = squaresOf(uci).map((square) => corner(square, flipped));
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const angle = (Math.atan2(dy, dx) * 180) / Math.PI;
  return svg("path", {
    class: `arrow ${kind}`,
    "data-move": uci,
    d: `M10-4H${Math.hypot(dx, dy) - 20}v-7l18 11-18 11v-7H10z`,
    transform: `translate(${from.x + SQUARE / 2} ${from.y + SQUARE / 2}) rotate(${angle})`,
  });
}

function emptyBoard(flipped) {
  const parts = [svg("rect", { class: "light", width: 8 * SQUARE, height: 8 * SQUARE })];
  let dark = "";
  for (let row = 0; row < 8; row++) {
    for (let file = 1 - (row % 2); file < 8; file += 2) {
      dark += `M${file * SQUARE} ${row * SQUARE}h${SQUARE}v${SQUARE}h-${SQUARE}z`;
    }
    const named = flipped ? 7 - row : row;
    parts.push(svg("text", { x: 2, y: row * SQUARE + 9 }, 8 - named));
    parts.push(svg("text", { x: (row + 1) * SQUARE - 7, y: 8 * SQUARE - 2 }, FILES[named]));
  }
  return [parts[0], svg("path", { class: "dark", d: dark }), parts.slice(1)];
}

function badge(mark, square, flipped) {
  const { x, y } = corner(square, flipped);
  const place = `translate(${Math.min(x + SQUARE - 4, 8 * SQUARE - 10)} ${Math.max(y + 4, 10)})`;
  const attributes = { class: `badge ${MARKS[mark].name}`, transform: place };
  return svg("g", attributes, svg("circle", { r: 9 }), svg("text", { y: 4 }, mark));
}

// The scene has a position, and may have the last move with its mark, arrows and lit squares.
function diagram({ position, last, mark, arrows = [], lit = [] }, flipped) {
  const moved = last && last !== NULL_MOVE ? squaresOf(last) : [];
  const tint = (kind) => (square) =>
    svg("rect", { class: kind, ...corner(square, flipped), width: SQUARE, height: SQUARE });
  const pieces = Object.entries(position);
  const label = pieces.map(([square, piece]) => piece + square).join(" ");
  return svg(
    "svg",
    { class: "board", viewBox: `0 0 ${8 * SQUARE} ${8 * SQUARE}`, role: "img", "aria-label": label },
    emptyBoard(flipped),
    moved.map(tint("last")),
    lit.map(tint("lit")),
    pieces.map(([square, piece]) =>
      svg("use", { href: `#${piece}`, "data-square": square, ...corner(square, flipped) }),
    ),
    arrows.filter(([uci]) => uci).map(([uci, kind]) => arrow(uci, kind, flipped)),
    mark && badge(mark, moved[1], flipped),
  );
}
