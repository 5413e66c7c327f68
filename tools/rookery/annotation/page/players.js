// The lists of games and players, and a player's page.

const KIND_NAMES = {
  allows_mate: "Allowed a mate",
  misses_mate: "Missed a mate",
  loses_material: "Lost material",
  misses_material: "Missed a win of material",
  win_to_loss: "Turned a win into a loss",
  win_to_draw: "Turned a win into a level position",
  draw_to_loss: "Turned a level position into a loss",
};
const LINKS_SHOWN = 4; // the others are folded away

function pairing(game) {
  return [html("bdi", {}, game.white.name), " – ", html("bdi", {}, game.black.name)];
}

function gameFacts(game) {
  return [game.event, game.date, game.opening].filter(Boolean).join(" · ");
}

function listRow(href, number, title, facts, ...figures) {
  return html(
    "a",
    { class: "row", href },
    html("span", { class: "number faint" }, number),
    html("span", { class: "names" }, html("b", {}, title), html("small", { class: "faint" }, facts)),
    html("span", { class: "figures" }, figures),
  );
}

function gameList(games) {
  const wordsOf = (game) => [game.white.name, game.black.name, game.result, gameFacts(game)].join(" ");
  return searchableList("Find a player, event, opening or result", games, wordsOf, (game) => {
    const accuracy = `${percent(game.white.accuracy)} · ${percent(game.black.accuracy)}`;
    const figures = [html("b", {}, game.result), html("small", {}, game.note ? "not analysed" : accuracy)];
    return listRow(`#game-${game.number}`, game.number, pairing(game), gameFacts(game), figures);
  });
}

function playerList(players) {
  const busiest = [...players].sort((one, other) => other.games - one.games);
  return searchableList("Find a player", busiest, (player) => player.name, (player) => {
    const figures = [html("b", {}, percent(player.accuracy)), html("small", {}, "accuracy")];
    const facts = [html("span", { class: "count" }, counted(player.games, "game")), markCounts(player.marks)];
    return listRow(`#player-${player.number}`, "", html("bdi", {}, player.name), facts, figures);
  });
}

function bar(share, label, kind = "") {
  return html("td", { class: `bar ${kind}`, style: `--share:${100 * share}%` }, label);
}

function table(title, headings, rows) {
  const head = html("tr", {}, headings.map((heading) => html("th", { scope: "col" }, heading)));
  const body = rows.map(([name, ...cells]) => html("tr", {}, html("th", { scope: "row" }, name), cells));
  return rows.length > 0 && card(title, html("div", { class: "table" }, html("table", {}, head, body)));
}

const cell = (value) => html("td", {}, value);
const errorRate = ({ marks: [blunders, mistakes], moves }) => (100 * (blunders + mistakes)) / moves;

function accuracyTable(title, unit, rows) {
  const cells = rows.map((row) => [
    row.name.replace(/^./, (letter) => letter.toUpperCase()),
    cell(row[unit.toLowerCase()]),
    bar(row.accuracy / 100, percent(row.accuracy)),
    cell(errorRate(row).toFixed(1)),
  ]);
  return table(title, ["", unit, "Accuracy", "Errors in 100 moves"], cells);
}

function clockTable(rows) {
  const most = Math.max(1, ...rows.map(errorRate));
  const cells = rows.map((row) => [
    row.name,
    cell(row.moves),
    bar(errorRate(row) / most, errorRate(row).toFixed(1), "errors"),
    cell(percent(row.accuracy)),
  ]);
  return table("By time left", ["", "Moves", "Errors in 100 moves", "Accuracy"], cells);
}

function kindTable(kinds) {
  const cells = kinds.map(([kind, count]) => [KIND_NAMES[kind], bar(count / kinds[0][1], count, "errors")]);
  return table("What the marked moves did", ["", "Moves"], cells);
}

function habitFigure(habit, games) {
  const links = habit.places.map(([number, count]) => {
    const opponent = games[number - 1][isWhites(habit.ply) ? "black" : "white"].name;
    const label = [`Game ${number}, against `, html("bdi", {}, opponent)];
    return html("a", { href: `#game-${number}-ply-${count}` }, label);
  });
  const rest = links.slice(LINKS_SHOWN);
  const cost = `${Math.round(habit.loss / links.length)}% in winning chances.`;
  const costs = links.length > 1 ? `Played ${links.length} times, each costing ${cost}` : `It cost ${cost}`;
  const arrows = [[habit.uci, "bad"], [habit.best.uci, "best"]];
  return html(
    "figure",
    {},
    diagram({ position: positionOf(habit.fen), arrows }, !isWhites(habit.ply)),
    html(
      "figcaption",
      {},
      html("p", {}, markedMove(habit.ply, habit), ` ${habit.text}`),
      html("p", {}, `${costs} Better:\u00a0`, html("b", { class: "best" }, habit.best.san)),
      links.slice(0, LINKS_SHOWN),
      rest.length > 0 && html("details", {}, html("summary", {}, `${rest.length} more`), rest),
    ),
  );
}

function playerPage(player, games) {
  const page = readData(`player-${player.number}`);
  const tile = (value, label) => html("div", { class: "card" }, html("strong", {}, value), html("p", {}, label));
  const habits = (title, list) =>
    list.length > 0 && card(title, html("div", { class: "habits" }, list.map((habit) => habitFigure(habit, games))));
  const isOwn = (game) => [game.white.player, game.black.player].includes(player.number);
  return [
    html("h1", {}, html("bdi", {}, player.name)),
    html(
      "div",
      { class: "tiles" },
      tile(percent(player.accuracy), `accuracy in ${counted(player.games, "game")}`),
      tile(page.results.join("–"), "won, drawn, lost"),
      tile((player.marks[0] / player.games).toFixed(1), "blunders a game"),
      tile(errorRate(player).toFixed(1), "errors (? or ??) in 100 moves"),
    ),
    html(
      "div",
      { class: "tables" },
      accuracyTable("By phase", "Moves", page.phase),
      accuracyTable("By colour", "Games", page.colour),
      clockTable(page.clock),
      kindTable(page.kinds),
      accuracyTable("By opening", "Games", page.opening),
    ),
    habits("Mistakes that recur", page.recurring),
    habits("The costliest single mistakes", page.costliest),
    card("Games", gameList(games.filter(isOwn))),
  ];
}
