// Shows the page that the address names.

const index = readData("index");
for (const list of [index.games, index.players]) list.forEach((item, at) => (item.number = at + 1));
const main = html("main", { tabindex: -1 });
let gameView = null;

function gamePage(entry) {
  const neighbour = (step, label) =>
    index.games[entry.number - 1 + step] && html("a", { href: `#game-${entry.number + step}` }, label);
  if (!entry.note) gameView = new GameView(entry.number, entry, index.isAboutOnePlayer);
  return [
    html(
      "div",
      { class: "title" },
      html("h1", {}, pairing(entry), " ", html("span", { class: "score" }, entry.result)),
      html("p", { class: "faint" }, gameFacts(entry)),
      html("nav", { "aria-label": "Other games" }, neighbour(-1, "Previous game"), neighbour(1, "Next game")),
    ),
    gameView?.element ?? card("", html("p", {}, entry.note)),
  ];
}

function firstPage() {
  if (index.games.length === 1) return "#game-1";
  return index.isAboutOnePlayer ? "#player-1" : "#games";
}

function pageFor(name, number) {
  if (name === "game" && index.games[number - 1]) return gamePage(index.games[number - 1]);
  if (name === "player" && index.players[number - 1]) return playerPage(index.players[number - 1], index.games);
  if (name === "players") return [html("h1", {}, "Players"), card("", playerList(index.players))];
  return [html("h1", {}, "Games"), card("", gameList(index.games))];
}

function showPage() {
  const [name, number, , count] = (location.hash || firstPage()).slice(1).split("-");
  gameView = null;
  fill(main, pageFor(name, number));
  gameView?.goTo(parseInt(count) || 0);
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
}

function onKey(event) {
  const isTyping = event.target.matches("input") && event.key !== "Escape";
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const action = gameView?.actionFor(event.key);
  if (!action) return;
  event.preventDefault();
  action();
}

document.body.append(
  html(
    "header",
    {},
    html("b", {}, "Rookery game report"),
    html(
      "nav",
      { "aria-label": "Pages" },
      html("a", { href: "#games" }, "Games"),
      index.players.length > 0 && html("a", { href: "#players" }, "Players"),
    ),
  ),
  main,
  html(
    "footer",
    { class: "faint" },
    `${index.summary}. Scores are from White's side. A green arrow is the better move, a red one a bad move or ` +
      "its refutation, and a blue one the engine's next move. Pieces by Colin M.L. Burnett.",
  ),
);
addEventListener("hashchange", showPage);
addEventListener("keydown", onKey);
showPage();
