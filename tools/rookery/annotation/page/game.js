// A game's page. The board shows the game, a line that branches from it, or a Practice.

const KEY_HELP = "← → move · P N mistakes · B better · R refutation · T try · F flip · Esc back";
const ADDRESS_DELAY_MS = 300;

function clockText(seconds) {
  const time = new Date(1000 * seconds).toISOString().slice(11, 19);
  return `${Math.floor(seconds / 3600)}${time.slice(2)}`.replace(/^0:0?/, "");
}

function playerName(side) {
  const name = html("bdi", {}, side.name);
  return side.player ? html("a", { href: `#player-${side.player}` }, name) : name;
}

class GameView {
  constructor(number, entry, isAboutOnePlayer) {
    this.number = number;
    this.entry = entry;
    this.game = readData(`game-${number}`);
    this.positions = [positionOf(this.game.fen)];
    for (const { uci } of this.game.moves) this.positions.push(afterMove(this.positions.at(-1), uci));
    this.isAboutOnePlayer = isAboutOnePlayer;
    this.flipped = isAboutOnePlayer && !entry.white.player;
    this.count = 0; // of the game's moves that have been played
    this.line = this.practice = null;
    this.build();
  }

  build() {
    this.graph = chancesGraph(this.game, (count) => this.goTo(count));
    this.bars = [0, 1].map(() => html("div", { class: "player-bar" }));
    this.gauge = html("div", { class: "gauge" });
    this.board = html("div", { class: "frame" });
    const touch = (isRelease) => (event) =>
      this.practice?.touch(squareAt(this.board, event, this.flipped), isRelease);
    this.board.onpointerdown = (event) => {
      this.board.setPointerCapture(event.pointerId); // its contents are drawn anew meanwhile
      touch(false)(event);
    };
    this.board.onpointerup = touch(true);
    this.panel = html("section", { class: "card panel", "aria-live": "polite", tabindex: -1 });
    this.moveList = html("div", { class: "card moves" }, this.moveCells());
    const stage = html("div", { class: "stage" }, this.gauge, this.board);
    const scorecards = ["white", "black"].map((colour) => this.scorecard(colour));
    this.element = html(
      "div",
      { class: "game" },
      html("div", {}, this.bars[0], stage, this.bars[1], this.controls()),
      html(
        "div",
        { class: "notes" },
        html("div", { class: "sides" }, scorecards),
        this.graph.element,
        this.panel,
        this.moveList,
        this.sideLines(),
      ),
    );
  }

  controls() {
    const control = (label, name, action) => button(label, action, { "aria-label": name, title: name });
    return [
      html(
        "div",
        { class: "controls" },
        control("|‹", "Start", () => this.goTo(0)),
        control("‹", "Previous move", () => this.step(-1)),
        control("›", "Next move", () => this.step(1)),
        control("›|", "End", () => this.goTo(Infinity)),
        control("‹ ?", "Previous mistake", () => this.goToMistake(-1)),
        control("? ›", "Next mistake", () => this.goToMistake(1)),
        control("Flip", "Flip the board", () => this.flip()),
      ),
      html("p", { class: "keys faint" }, KEY_HELP),
    ];
  }

  scorecard(colour) {
    const side = this.entry[colour];
    return html(
      "div",
      { class: "card side" },
      html("div", { class: `colour ${colour}` }, playerName(side)),
      html("p", {}, html("strong", {}, percent(side.accuracy)), " accuracy"),
      html("p", {}, markCounts(side.marks)),
    );
  }

  moveCells() {
    this.moveButtons = [];
    return this.game.moves.map((move, index) => {
      const ply = this.game.ply + index;
      const label = [move.san + (move.mark ?? ""), html("small", {}, move.score)];
      const attributes = { class: MARKS[move.mark]?.name, tabindex: -1 }; // the arrows reach them
      this.moveButtons.push(button(label, () => this.goTo(index + 1), attributes));
      const startsRow = isWhites(ply) || !index || this.game.moves[index - 1].comment;
      return [
        startsRow && html("span", { class: "number faint" }, Math.ceil(ply / 2)),
        startsRow && !isWhites(ply) && html("span", { class: "gap faint" }, "…"),
        this.moveButtons[index],
        move.comment && html("p", { class: "comment" }, move.comment),
      ];
    });
  }

  sideLines() {
    const rows = this.game.sideLines.map((move) => {
      const subject = { move, ply: move.ply, position: positionOf(move.fen) };
      const show = () => this.showLine(subject, move.refutation, 1);
      return html("p", {}, button(markedMove(move.ply, move), show), " ", move.text);
    });
    return rows.length > 0 && card("Unsound moves in side lines", html("div", { class: "unsound" }, rows));
  }

  // A move, with the position that it was played in.
  subject(index) {
    const move = this.game.moves[index];
    return move && { move, index, ply: this.game.ply + index, position: this.positions[index] };
  }

  currentSubject() {
    return this.line?.subject ?? this.subject(this.count - 1);
  }

  goTo(count) {
    this.count = Math.max(0, Math.min(count, this.game.moves.length));
    this.line = this.practice = null;
    this.draw();
  }

  step(plies) {
    if (!this.line) return this.goTo(this.count + plies);
    const { subject, data, count } = this.line;
    this.showLine(subject, data, Math.max(0, Math.min(count + plies, data.uci.split(" ").length)));
  }

  goToMistake(direction) {
    for (let index = this.count - 1 + direction; this.game.moves[index]; index += direction) {
      if (this.game.moves[index].refutation) return this.goTo(index + 1);
    }
  }

  showLine(subject, data, count) {
    this.line = { subject, data, count };
    this.practice = null;
    this.draw();
  }

  // The index of the first mistake to try from there on, or -1.
  practiceAfter(start) {
    return this.game.moves.findIndex((move, index) => {
      const side = this.entry[isWhites(this.game.ply + index) ? "white" : "black"];
      return index >= start && move.tries && (side.player || !this.isAboutOnePlayer);
    });
  }

  practise(index) {
    this.count = index + 1;
    this.line = null;
    this.practice = new Practice(this, index);
    this.flipped = !isWhites(this.practice.ply);
    this.draw();
  }

  flip() {
    this.flipped = !this.flipped;
    this.draw();
  }

  actionFor(key) {
    const subject = this.currentSubject();
    const move = subject?.move;
    const toTry = move?.tries ? subject.index : this.practiceAfter(this.count);
    return {
      arrowleft: () => this.step(-1),
      arrowright: () => this.step(1),
      home: () => this.goTo(0),
      end: () => this.goTo(Infinity),
      escape: () => this.goTo(this.count),
      p: () => this.goToMistake(-1),
      n: () => this.goToMistake(1),
      f: () => this.flip(),
      b: move?.lines[0] && (() => this.showLine(subject, move.lines[0], 1)),
      r: move?.refutation && (() => this.showLine(subject, move.refutation, 1)),
      t: toTry >= 0 && (() => {
        this.practise(toTry);
        this.panel.querySelector("input").focus();
      }),
    }[key.toLowerCase()];
  }

  scene() {
    if (this.practice) return this.practice.scene();
    if (this.line) {
      const { subject, data, count } = this.line;
      const moves = data.uci.split(" ");
      const position = moves.slice(0, count).reduce(afterMove, subject.position);
      return { position, last: moves[count - 1], arrows: [[moves[count], "next"]] };
    }
    const [move, next] = [this.game.moves[this.count - 1], this.game.moves[this.count]];
    const nth = (line, index) => line?.uci.split(" ")[index];
    const arrows = move?.refutation
      ? [[nth(move.lines[0], 0), "best"], [nth(move.refutation, 1), "bad"]]
      : [[nth(next?.lines[0], 0), "next"]];
    return { position: this.positions[this.count], last: move?.uci, mark: move?.mark, arrows };
  }

  lineRow(label, kind, subject, data) {
    const moves = data.san.split(" ").map((san, index) => {
      const ply = subject.ply + index;
      const isCurrent = this.line?.data === data && this.line.count === index + 1;
      const name = !index || isWhites(ply) ? moveName(ply, san) : san;
      const attributes = { "aria-current": isCurrent, tabindex: index ? -1 : 0 };
      return button(name, () => this.showLine(subject, data, index + 1), attributes);
    });
    const head = [html("b", { class: kind }, label), html("span", { class: "score" }, data.score)];
    return html("div", { class: "line" }, head, html("span", { class: "plies" }, moves));
  }

  explanation(subject) {
    const { move, ply } = subject;
    const isBest = move.lines[0]?.uci.split(" ")[0] === move.uci;
    const phrase = MARKS[move.mark]?.phrase ?? (isBest ? "is the best move" : "");
    const [best, ...others] = move.lines;
    const showsBest = best && (!isBest || move.mark || others.length > 0);
    return [
      html("h2", {}, markedMove(ply, move), ` ${phrase} `, html("span", { class: "score" }, move.score)),
      move.refutation && html("p", {}, html("b", {}, move.text), ` ${move.fall}`),
      showsBest && this.lineRow(move.refutation ? "Better" : "Best", "best", subject, best),
      others
        .filter((line) => !move.refutation || line.uci.split(" ")[0] !== move.uci)
        .map((line) => this.lineRow("Next", "faint", subject, line)),
      move.refutation && this.lineRow("Played", "blunder", subject, move.refutation),
    ];
  }

  commentary() {
    if (this.practice) return this.practice.panel();
    const subject = this.currentSubject();
    const first = this.practiceAfter(0);
    const offer = (label, index) => button(label, () => this.practise(index), { class: "primary" });
    if (!subject) {
      return [
        html("h2", {}, "Start of the game"),
        html("p", {}, "Step through it, or choose a move in the list or on the graph."),
        html("div", { class: "actions" }, first >= 0 && offer("Learn from the mistakes", first)),
      ];
    }
    return [
      this.explanation(subject),
      html(
        "div",
        { class: "actions" },
        subject.move.tries && offer("Try again", subject.index),
        this.line && button("Back to the game", () => this.goTo(this.count)),
      ),
    ];
  }

  drawPlayers(count) {
    (this.flipped ? ["white", "black"] : ["black", "white"]).forEach((colour, index) => {
      const isOwn = (_, at) => isWhites(this.game.ply + at) === (colour === "white");
      const clock = this.game.moves.slice(0, count).findLast(isOwn)?.clock;
      const { name, elo } = this.entry[colour];
      fill(
        this.bars[index],
        html("b", { class: `colour ${colour}` }, html("bdi", {}, name)),
        html("span", { class: "faint" }, elo),
        clock !== undefined && html("span", { class: "score" }, clockText(clock)),
      );
    });
  }

  drawMoveList() {
    this.moveList.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const current = this.moveButtons[this.count - 1];
    current?.setAttribute("aria-current", true);
    this.moveList.scrollTop = current ? current.offsetTop - this.moveList.clientHeight / 2 : 0;
  }

  drawPanel() {
    const hadFocus = this.panel.contains(document.activeElement);
    const wasTyping = hadFocus && document.activeElement.matches("input");
    fill(this.panel, this.commentary());
    const target = (wasTyping && this.panel.querySelector("input")) || this.panel;
    if (hadFocus) target.focus({ preventScroll: true });
  }

  draw() {
    const count = this.practice ? this.count - 1 : this.count;
    const { chances } = this.game.moves[count - 1] ?? this.game.start;
    fill(this.board, diagram(this.scene(), this.flipped));
    this.board.classList.toggle("practice", Boolean(this.practice));
    this.board.classList.toggle("branch", Boolean(this.line));
    this.gauge.classList.toggle("flipped", this.flipped);
    this.gauge.style.setProperty("--white", `${chances}%`);
    this.drawPlayers(count);
    this.drawPanel();
    this.drawMoveList();
    this.graph.show(this.count);
    this.rememberPlace();
  }

  // Browsers limit how often the address may change, and a key may be held down.
  rememberPlace() {
    const [from, place] = [location.hash, this.count ? `-ply-${this.count}` : ""];
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      const isStillHere = this.element.isConnected && location.hash === from;
      if (isStillHere) history.replaceState(null, "", `#game-${this.number}${place}`);
    }, ADDRESS_DELAY_MS);
  }
}
