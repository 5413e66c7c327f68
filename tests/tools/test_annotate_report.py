"""The HTML report, in a real browser."""

import os
import shutil

import chess
import pytest
from playwright.sync_api import expect, sync_playwright

from annotate_support import (
    by_ply,
    erratic,
    level,
    read_games,
    run_fixture,  # noqa: F401
    scripted_lines,
)
from rookery.annotation.score import Score

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(
    not CHROMIUM and not os.environ.get("ROOKERY_NEEDS_BROWSER"), reason="chromium is not installed"
)
GAME = """[White "One"] [Black "Two"] [Result "1-0"] [ECO "C23"] [Opening "Bishop's Opening: Quiet"]
1. e4 e5 {[%clk 0:05:00]} 2. Bc4 Nc6 {[%clk 0:04:00]} 3. Qh5 Nf6 {[%clk 0:00:08] hasty} 4. Qxf7# 1-0
"""
LINES = scripted_lines(
    {
        "e4 e5 Bc4 Nc6 Qh5": [(0, "g6 Qf3 Nf6"), (10, "Qe7")],
        "e4 e5 Bc4 Nc6 Qh5 Nf6": [(Score(1, 1), "Qxf7#")],
        "e4 e5 Bc4 Nc6 Qh5 a6": [(Score(1, 1), "Qxf7#")],
    }
)


@pytest.fixture(scope="module")
def browser():
    assert CHROMIUM, "run tools/setup.sh --lint"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def open_report(browser, run, tmp_path):
    """Any error in a script, and any request for another file, fails the test."""
    problems, pages = [], []

    def open_it(pgn=GAME, score_of=LINES, place="", screen=None, **options):
        path = tmp_path / "report.html"
        path.write_text(run(pgn, score_of, tries=True, **options).html, encoding="utf-8")
        page = browser.new_page(offline=True, **screen or {})
        pages.append(page)
        page.on("pageerror", lambda error: problems.append(error.message))
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda sent: sent.is_navigation_request() or problems.append(sent))
        page.goto(path.as_uri() + place)
        return page

    yield open_it
    for page in pages:
        page.close()
    assert not problems


def shown(page):
    pieces = page.locator(".frame use").evaluate_all(
        "all => all.map(use => [use.dataset.square, use.getAttribute('href')[1]])"
    )
    return {chess.parse_square(square): chess.Piece.from_symbol(piece) for square, piece in pieces}


def after(moves):
    board = chess.Board()
    for san in moves.split():
        board.push_san(san)
    return board.piece_map()


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def centre(page, name, flipped):
    box, square = page.locator(".frame").bounding_box(), chess.parse_square(name)
    file, rank = chess.square_file(square), chess.square_rank(square)
    column, row = (7 - file, rank) if flipped else (file, 7 - rank)
    return box["x"] + (column + 0.5) * box["width"] / 8, box["y"] + (row + 0.5) * box["height"] / 8


@pytest.mark.parametrize(
    "pgn",
    [
        '[FEN "r3k2r/1P1p4/8/4P3/8/8/p7/R3K2R b KQkq - 0 9"] d5 exd6 O-O O-O-O a1=N bxa8=Q -- Kb1',
        '[FEN "1r4kr/8/8/8/8/8/8/R1K2R2 w FAhb - 0 1"] [Variant "Chess960"] Rfe1 O-O O-O-O',
    ],
)
def test_the_board_follows_every_kind_of_move(open_report, pgn):
    page = open_report(pgn, level)
    [game] = read_games(pgn.replace("] [", "]\n[").replace('"] ', '"]\n\n').encode())
    assert not game.errors
    assert game.next()
    for node in (game, *game.mainline()):
        assert shown(page) == node.board().piece_map()
        press(page, "ArrowRight")


def test_keys_the_list_the_graph_and_the_address_move_the_board(open_report):
    page = open_report(place="#game-1-ply-2")
    assert shown(page) == after("e4 e5")
    press(page, "End Home ArrowRight ArrowRight ArrowLeft")
    assert shown(page) == after("e4")
    page.locator(".moves").get_by_role("button", name="Nc6").click()
    assert shown(page) == after("e4 e5 Bc4 Nc6")
    page.locator(".dot.blunder").click()
    assert shown(page) == after("e4 e5 Bc4 Nc6 Qh5 Nf6")
    page.wait_for_url("**/*#game-1-ply-6")
    king = page.locator(".frame [data-square=e1]")
    expect(king).to_have_attribute("y", "315")
    press(page, "f")
    expect(king).to_have_attribute("y", "0")


def test_a_mistake_is_explained_with_its_lines(open_report):
    page = open_report()
    press(page, "n")
    expect(page.locator(".panel")).to_contain_text("Nf6?? is a blunder")
    expect(page.locator(".panel")).to_contain_text("mate in 1. Turns a level position into a loss.")
    expect(page.locator(".panel")).to_contain_text("Black's chances fall from 50% to 0%.")
    expect(page.locator(".arrow.best")).to_have_attribute("data-move", "g7g6")
    press(page, "b ArrowRight")
    assert shown(page) == after("e4 e5 Bc4 Nc6 Qh5 g6 Qf3")
    press(page, "r ArrowRight ArrowRight")
    assert shown(page) == after("e4 e5 Bc4 Nc6 Qh5 Nf6 Qxf7")
    press(page, "Escape")
    assert shown(page) == after("e4 e5 Bc4 Nc6 Qh5 Nf6")


def test_trying_again_by_mouse_and_by_keyboard(open_report):
    page = open_report()
    panel = page.locator(".panel")
    page.get_by_role("button", name="Learn from the mistakes").click()
    assert shown(page) == after("e4 e5 Bc4 Nc6 Qh5")
    expect(page.locator(".arrow")).to_have_count(0)
    for square in ("a7", "a6"):
        page.mouse.click(*centre(page, square, flipped=True))
    expect(panel).to_contain_text("a7-a6 does not hold. It is a blunder: #1 after Qh5xf7.")
    page.get_by_role("button", name="Take back").click()
    page.mouse.move(*centre(page, "d8", flipped=True))
    page.mouse.down()
    page.mouse.move(*centre(page, "e7", flipped=True))
    page.mouse.up()
    expect(panel).to_contain_text("Qd8-e7 holds.")
    press(page, "Escape t")
    for typed, told in [
        ("f6", "not a legal move"),
        ("nf6", "in the game"),
        ("g6", "the best move"),
    ]:
        page.keyboard.type(f"{typed}\n")
        expect(panel).to_contain_text(told)


def test_a_promotion_is_chosen(open_report):
    page = open_report('[FEN "8/1P6/8/8/8/k7/8/K7 w - - 0 1"] 1. b8=N *', by_ply(900, 0))
    press(page, "t")
    for square in ("b7", "b8"):
        page.mouse.click(*centre(page, square, flipped=False))
    page.get_by_role("button", name="b7-b8=R").click()
    assert shown(page)[chess.B8].symbol() == "R"


def test_an_unsound_side_line_is_listed(open_report):
    page = open_report("1. e4 e5 2. Bc4 Nc6 3. Qh5 g6 (3... a6) *", variations=True)
    page.get_by_role("button", name="a6??").click()
    assert shown(page) == after("e4 e5 Bc4 Nc6 Qh5 a6")


def test_a_players_page_leads_to_the_games(open_report):
    other = '[White "two"] [Black "Three"] [Result "1/2-1/2"] 1. d4 d5 1/2-1/2\n'
    page = open_report(GAME + other + GAME, player="Two")
    expect(page.locator("h1")).to_have_text("Two")
    expect(page.locator(".tiles")).to_contain_text("0\u20131\u20132")
    # Two of Black's six moves lose 50 points, so the root mean square is 28.9.
    for name, cells in [
        ("Black", ["2", "36.8%", "33.3"]),
        ("White", ["1", "100.0%", "0.0"]),
        ("C23 Bishop's Opening", ["2", "36.8%", "33.3"]),
        ("Under 10 s", ["2", "100.0", "17.7%"]),
        ("3 to 10 min", ["4", "0.0", "100.0%"]),
        ("Allowed a mate", ["2"]),
    ]:
        expect(page.get_by_role("row", name=name).locator("td")).to_have_text(cells)
    expect(page.locator("figure")).to_contain_text("Played 2 times, each costing 50%")
    page.get_by_role("link", name="Game 3, against One").click()
    expect(page.locator(".panel")).to_contain_text("Nf6??")


def test_a_long_list_is_searched_and_shown_in_parts(open_report):
    pgn = '[White "A"] 1. e4 *\n' * 120 + '[White "Réti"] 1. e5 *'
    page = open_report(pgn, level)
    expect(page.locator(".row")).to_have_count(100)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".row")).to_have_count(121)
    page.get_by_role("searchbox").fill("reti")
    press(page, "Tab Enter")
    expect(page.locator("main")).to_contain_text("games.pgn, line 121: 1. e5 is illegal.")


def test_users_text_stays_text(open_report):
    markup = "</script><!--<script><img src=x>&amp;'"
    names = ("Event", "White", "Black", "Result", "Date", "WhiteElo", "ECO", "Opening")
    tags = "".join(f'[{name} "{markup}"]\n' for name in names)
    page = open_report(f"{tags}\n1. e4 {{{markup}}} e5 *\n\n{tags}\n1. <img> *", erratic)
    for place in ("games", "players", "player-1", "game-2", "game-1"):
        page.evaluate("place => { location.hash = place; showPage(); }", place)
        expect(page.locator("main")).to_contain_text(markup)
        expect(page.locator("img")).to_have_count(0)
    expect(page.locator(".comment")).to_have_text(markup)


def test_a_phone_in_dark_mode(open_report):
    screen = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "color_scheme": "dark"}
    page = open_report(GAME.replace("One", "One" * 30), screen=screen)
    expect(page.locator("body")).to_have_css("background-color", "rgb(22, 24, 27)")
    page.get_by_role("button", name="Learn from the mistakes").tap()
    page.locator(".frame").scroll_into_view_if_needed()
    for square in ("g7", "g6"):
        page.touchscreen.tap(*centre(page, square, flipped=True))
    expect(page.locator(".panel")).to_contain_text("g7-g6 is the best move")
    for place in ("game-1-ply-6", "games", "players", "player-1", "player-2"):
        page.evaluate("place => { location.hash = place; showPage(); }", place)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, place
