#include "engine/root/strength_limit.h"

#include "engine/support/philox.h"

#include <math.h>

typedef struct Skill {
    double elo;
    double nodes;       /* past these, no deeper iteration begins */
    double temperature; /* a move that is worse by this much is e times less likely */
} Skill;

/* Set by the games of tools/ladder.py. Between rows, the values go geometrically. */
static const Skill SKILLS[] = {
    {MIN_ELO, 20, 220}, {900, 50, 130},   {1300, 100, 74},
    {1700, 280, 48},    {2100, 2000, 19}, {MAX_ELO, 50000, 4},
};

/* Anyone who plays knows how to mate a bare king, and takes care over it. */
static const Skill FINISHING = {.nodes = 3000, .temperature = 2};

/* In temperatures: what wins material at a glance is the first thing that anyone looks at. */
#define OBVIOUS_BIAS 3.0

enum { ROOM_COST = 5, GAP_COST = 15 }; /* for each square */

/* A root move, and how much better than it is the player takes it to be. */
typedef struct Candidate {
    Move move;
    int bias;
} Candidate;

typedef struct Player {
    Searcher *searcher;
    Root *root;
    bool drilling;                   /* with a queen or rook against a bare king */
    Candidate candidates[MAX_MOVES]; /* one for each root move; the last choice first */
} Player;

static double between(double low, double high, double share) {
    return low * pow(high / low, share);
}

static bool faces_bare_king(const Position *position) {
    return count_bits(position->by_colour[!position->side]) == 1;
}

static Skill skill_of(int elo, const Position *position) {
    const Skill *high = SKILLS + 1;
    while (high->elo < elo) high++;
    const Skill *low = high - 1;
    double share = (elo - low->elo) / (high->elo - low->elo);
    Skill skill = {elo, between(low->nodes, high->nodes, share),
                   between(low->temperature, high->temperature, share)};
    if (!faces_bare_king(position)) return skill;
    return (Skill){elo, fmax(skill.nodes, FINISHING.nodes), FINISHING.temperature};
}

/* Queening, or taking a piece that is loose or worth as much as the taker. Recaptures are such. */
static bool is_obvious(const Position *position, Move move) {
    if (move_promotion(move)) return move_promotion(move) == QUEEN;
    if (!move_victim(move)) return false;
    Bitboard occupied = position_occupied(position) ^ square_bit(move_from(move));
    return pawns_worth(move_victim(move)) >= pawns_worth(piece_type(move_piece(move))) ||
           !position_attackers(position, !position->side, move_to(move), occupied);
}

/* The squares to which the king of the side to move could walk, if nothing else moved. */
static int room_of_king(const Position *position) {
    int side = position->side;
    Bitboard room = position_pieces(position, side, KING), seen = room;
    Bitboard occupied = position_occupied(position) ^ room;
    for (Bitboard edge = room; edge;) {
        Bitboard steps = tables.king[pop_lowest_bit(&edge)] & ~seen;
        for (seen |= steps; steps;) {
            int square = pop_lowest_bit(&steps);
            if (position_attackers(position, !side, square, occupied)) continue;
            room |= square_bit(square);
            edge |= square_bit(square);
        }
    }
    return count_bits(room);
}

/* The drill, which no short search finds: shrink the box, bring the king. */
static int drill_bias(const Position *position, Move move) {
    Position after;
    position_play(position, move, &after);
    int gap = manhattan_distance(position_king(&after, WHITE), position_king(&after, BLACK));
    return -ROOM_COST * room_of_king(&after) - GAP_COST * gap;
}

/* The best of scores with Gumbel noise added is a draw from their softmax, and finding it takes no
 * exact score for the moves that lose. */
static double gumbel(Philox *random) {
    return -log(-log((philox_next(random) + 0.5) / 0x1p32));
}

static void draw_biases(Player *player, double temperature) {
    const Root *root = player->root;
    Philox random = philox_start(root->limits->seed, root->game.position.key);
    for (int i = 0; i < root->moves.count; i++) {
        Move move = root->moves.moves[i];
        double bias = gumbel(&random) + OBVIOUS_BIAS * is_obvious(&root->game.position, move);
        int drill = player->drilling ? drill_bias(&root->game.position, move) : 0;
        player->candidates[i] = (Candidate){move, (int)lround(temperature * bias) + drill};
    }
}

/* False if the limits cut the search short. */
static bool search_move(Player *player, Move move, int alpha, int beta, ScoredLine *found) {
    Search *s = &player->searcher->search;
    GameState state;
    game_state_play(&player->root->state, move, &state);
    Frame frame;
    frame_open(&frame, -beta, -alpha, player->root->depth, 1, state.position.checkers != 0);
    board_start(&s->board, &state, &frame);
    if (search_within_limits(player->searcher, player->root, NO_LIMIT) != PHASE_RETURN)
        return false;
    found->score = -s->score;
    line_prepend(&found->line, move, &searcher_first_level(player->searcher)->line);
    return true;
}

/* The score that a move must pass to look better than the choice so far. A mate that has been seen
 * is not misjudged. In the drill, the search has only to say that the game is still won. */
static int bar_for(const Player *player, const Candidate *rival, int chosen_score) {
    int lead = player->candidates[0].bias - rival->bias;
    if (score_is_mate(chosen_score)) return chosen_score;
    if (!player->drilling) return chosen_score + lead;
    if (chosen_score <= SCORE_DRAW) return chosen_score;
    return lead < 0 ? SCORE_DRAW : SCORE_MATE_BOUND - 1;
}

/* Brings the move that looks best to the front. False if the limits cut the search short. */
static bool choose(Player *player, ScoredLine *choice) {
    Candidate *chosen = player->candidates;
    if (!search_move(player, chosen->move, -SCORE_INFINITE, SCORE_INFINITE, choice)) return false;
    for (Candidate *rival = chosen + 1; rival < chosen + player->root->moves.count; rival++) {
        int bar = bar_for(player, rival, choice->score);
        ScoredLine found;
        if (!search_move(player, rival->move, bar, bar + 1, &found)) return false;
        if (found.score <= bar) continue;
        if (!search_move(player, rival->move, bar, SCORE_INFINITE, &found)) return false;
        if (found.score <= bar) continue;
        *choice = found;
        Candidate beaten = *chosen;
        *chosen = *rival;
        *rival = beaten;
    }
    return true;
}

/* The lines after the first are the best of the other moves, searched as usual. */
static bool complete_iteration(Player *player, Iteration *iteration, const ScoredLine *choice) {
    Root *root = player->root;
    iteration_begin_without(iteration, root, root->depth + 1, choice->line.moves[0]);
    if (!iteration_finish(iteration, root, player->searcher)) return false;
    ScoredLine *lines = iteration->lines;
    memmove(lines + 1, lines, (size_t)iteration->line_count * sizeof *lines);
    lines[0] = (ScoredLine){.score = choice->score, .bound = BOUND_EXACT, .line = choice->line};
    root_complete(root, iteration->depth, lines);
    return true;
}

void strength_limit_deepen(Searcher *searcher, Root *root, Iteration *iteration) {
    const Position *position = &root->game.position;
    Skill skill = skill_of(clamp_int(root->limits->elo, MIN_ELO, MAX_ELO), position);
    Player player = {.searcher = searcher,
                     .root = root,
                     .drilling = faces_bare_king(position) && position_straight_sliders(position)};
    draw_biases(&player, skill.temperature);
    for (double spent = 0; spent < skill.nodes && root_wants_more(root);) {
        uint64_t before = searcher_nodes(searcher);
        ScoredLine choice;
        if (!choose(&player, &choice)) return;
        spent += (double)(searcher_nodes(searcher) - before);
        if (!complete_iteration(&player, iteration, &choice)) return;
    }
}
