"use strict";
const games = [...document.querySelectorAll("details")];
const search = document.querySelector("input");

// Every game but the first is text in a noscript element until it is wanted.
function build(game) {
  const source = game.querySelector("noscript");
  if (source) source.outerHTML = source.textContent;
}

function showLinkedGame() {
  const game = document.getElementById(location.hash.match(/game-\d+/)?.[0]);
  if (!game || game.open) return;
  build(game);
  game.open = true;
  document.getElementById(location.hash.slice(1))?.scrollIntoView();
}

function showMatchingGames() {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const game of games) {
    const heading = game.firstElementChild.textContent.toLowerCase();
    game.hidden = !words.every((word) => heading.includes(word));
  }
}

for (const game of games) game.addEventListener("toggle", () => build(game));
search.hidden = games.length < 2;
search.addEventListener("input", showMatchingGames);
addEventListener("hashchange", showLinkedGame);
showLinkedGame();
