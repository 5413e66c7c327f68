// "Try again": the position before a mistake, where every legal move has been judged beforehand.

const TYPED_MOVE = /^([KQRBN]?)([a-h]?)([1-8]?)[-x]?([a-h][1-8])=?([QRBNqrbn]?)$/;

class Practice {
  constructor(view, index) {
    this.view = view;
    this.index = index;
    this.move = view.game.moves[index];
    this.ply = view.game.ply + index;
    this.position = view.positions[index];
    this.legal = Object.keys(this.move.tries);
    this.reset();
  }

  reset() {
    this.selected = this.tried = this.complaint = null;
    this.promotions = [];
  }

  // The choices are all the moves that the reader may have meant.
  play(choices) {
    this.reset();
    if (choices.length === 1) this.tried = choices[0];
    else this.promotions = choices;
  }

  touch(square, isRelease) {
    if (isRelease && (!this.selected || square === this.selected)) return;
    const choices = this.legal.filter((uci) => uci.startsWith(this.selected + square));
    const canMove = !this.tried && this.legal.some((uci) => uci.startsWith(square));
    if (choices.length) this.play(choices);
    else if (!isRelease) {
      this.reset();
      if (canMove) this.selected = square;
    }
    this.view.draw();
  }

  movesLike(word) {
    const castling = word.toUpperCase().replaceAll("0", "O");
    const [, letter, file, rank, to, promotion] = word.match(TYPED_MOVE) ?? [];
    return this.legal.filter((uci) => {
      if (longName(this.position, uci) === castling || uci === word) return true;
      const isPiece = this.position[uci.slice(0, 2)].toUpperCase() === (letter || "P");
      const isFrom = (!file || uci[0] === file) && (!rank || uci[1] === rank);
      return to && isPiece && isFrom && uci.slice(2).startsWith(to + promotion.toLowerCase());
    });
  }

  type(text) {
    const word = text.replace(/[\s+#!?]/g, "");
    let choices = this.movesLike(word);
    if (!choices.length) choices = this.movesLike(word.replace(/^./, (c) => c.toUpperCase()));
    this.play(choices);
    if (!choices.length) this.complaint = `${text} is not a legal move here.`;
    this.view.draw();
  }

  scene() {
    if (!this.tried) {
      const moves = this.legal.filter((uci) => uci.startsWith(this.selected));
      const lit = this.selected ? [this.selected, ...moves.map((uci) => uci.slice(2, 4))] : [];
      const last = this.view.game.moves[this.index - 1]?.uci;
      return { position: this.position, last, lit: [...new Set(lit)] };
    }
    const [mark, , reply] = this.move.tries[this.tried];
    const arrows = mark ? [[reply, "bad"]] : [];
    return { position: afterMove(this.position, this.tried), last: this.tried, mark, arrows };
  }

  verdict() {
    const [mark, score, reply] = this.move.tries[this.tried];
    const [name, best] = [longName(this.position, this.tried), this.move.lines[0]];
    if (!mark) {
      const isBest = best.uci.split(" ")[0] === this.tried;
      const praise = isBest ? "is the best move" : "holds";
      return html("p", {}, html("b", { class: "best" }, `${name} ${praise}.`), ` It gives ${score}.`);
    }
    const why = reply ? ` after ${longName(afterMove(this.position, this.tried), reply)}` : "";
    const how = this.tried === this.move.uci ? "was played in the game" : "does not hold";
    const headline = html("b", { class: MARKS[mark].name }, `${name} ${how}.`);
    return html("p", {}, headline, ` It ${MARKS[mark].phrase}: ${score}${why}.`);
  }

  panel() {
    const { view, position } = this;
    const attributes = { "aria-label": "Your move", placeholder: "Type a move", size: 10 };
    const input = html("input", { ...attributes, autocapitalize: "off" });
    const onsubmit = (event) => {
      event.preventDefault();
      this.type(input.value);
    };
    const choose = (uci) => () => {
      this.play([uci]);
      view.draw();
    };
    const next = view.practiceAfter(this.index + 1);
    const side = isWhites(this.ply) ? "White" : "Black";
    return [
      html("h2", {}, `Find a better move for ${side}`),
      this.tried
        ? this.verdict()
        : html("p", {}, this.complaint ?? ["The game went ", markedMove(this.ply, this.move), "."]),
      html(
        "form",
        { class: "actions", onsubmit },
        this.promotions.map((uci) => button(longName(position, uci), choose(uci))),
        input,
        this.tried && button("Take back", () => view.practise(this.index)),
        button("Show the answer", () => view.showLine(view.subject(this.index), this.move.lines[0], 1)),
        next >= 0 && button("Try the next", () => view.practise(next), { class: "primary" }),
      ),
    ];
  }
}
