/* Positions from engine games that began with random moves. Changing one changes the signature. */
#include "uci/bench/bench.h"
#include "uci/support/text.h"

const char *const BENCH_FENS[] = {
    /* Middlegames */
    "1r2r1k1/5pp1/p1p4p/3p4/1q6/1PN5/P1P2QP1/3R2K1 w - - 4 28",
    "r4rk1/pp1bb1pp/2p5/2P1n3/3Np3/P6P/1P2B1P1/R1B1K2R w - - 5 23",
    "r5k1/2p1bpp1/pp4qp/4P3/5N1n/P3B2P/1PP1QPP1/3R2K1 b - - 0 21",
    "5rk1/3q1pbp/p5p1/1bQP4/8/P4P1P/1P2NP2/2B1R1K1 w - - 1 29",
    "r1bqkb1r/p4pp1/2p1p3/1p1n3p/3P3P/P2pP1N1/1P1B1PP1/RNQ2RK1 b kq - 1 13",
    "r1b1kb1r/pp3ppp/n1pP1n2/1N1p4/1P1N4/P7/2P1BPPP/R1B1R1K1 b kq - 3 15",
    "3k4/pp3p2/2p1r2b/4n2p/2P1Pp1P/2B2P2/PPN5/2K3R1 w - - 0 26",
    "r2Q1rk1/pR2bpp1/4b2p/2p5/3p4/8/P4PPP/2B1KB1R b K - 0 21",
    "r4rk1/1pp1qp1p/6p1/p1b1n3/2P1B1b1/2P1PN2/PBQ2PPP/3R1RK1 b - - 3 17",
    "r1b1k2r/1pp1bppp/3p4/1q2p3/p1n5/2PBPN2/PP3PPP/R1BQ1RK1 w kq - 6 15",
    "4rrk1/pq1n1p2/1pp3p1/3p2Pp/PPPP1NnP/R3PR2/2QN4/6K1 b - - 2 24",
    "r6r/pppk1p2/6p1/3p3p/P7/1PKB1P1P/5P2/3RR3 b - - 1 24",
    "r1b3k1/ppp3bp/2n1q1r1/3pp1BQ/5p1P/2PP2P1/PP2NPB1/RN2K2R w KQ - 0 14",
    "r5kr/p2n2p1/1bp1qpn1/1p2p2p/P2PP2P/2P1NPP1/1P1BN1b1/R2Q1RK1 w - - 0 21",
    "3rr1k1/p4pp1/p1p1b3/3p1n1p/PP1P1B1P/3P2P1/R4PK1/1R6 b - - 4 24",
    "r1b1kbnr/ppp3pp/5q2/1P1Pn3/3Np3/2Q1P3/P4PPP/RNB1KB1R b KQkq - 3 13",
    "rq6/n2k1pr1/2n3p1/pNp1p2p/P1NpP3/1QPP3P/1P3PP1/R4RK1 w - - 0 24",
    "r4k2/ppp2P2/2n5/4nP1p/4PP2/PBQ5/1PP3bP/3K4 b - - 0 24",
    "r1bq1rk1/2p2pp1/p1nb1n2/7p/2pP1N1P/P3Pp2/R1QBN1P1/4KB1R w K - 0 16",
    "2r1r1k1/3b1pp1/1pn2q1p/p1p5/2PpPBnP/P2B1NP1/1P1Q1P2/4RRK1 b - - 0 17",
    "4k2r/4b1pp/B4p2/8/bn6/5PB1/PP3PPP/R3K2R w KQk - 2 21",
    "r1bqkb1r/1pp5/p1n2p2/3ppn1p/4P1pP/P2P2B1/1PPNNPP1/R2QKB1R b KQkq - 0 13",
    "r1bqkb1r/1pp3p1/p6p/3P4/3Qpp2/2N5/PPP2PPP/2KR3R w kq - 0 16",
    "3r1rk1/pp2q1p1/2p2p2/4nbNQ/4p2P/PP2B1P1/2P2P2/R3K2R w KQ - 0 19",
    "r3kb1r/1ppn3p/4P1p1/8/1P2P3/P1p2N2/2P2P1P/R1B1K2R b KQkq - 0 17",
    "r4rk1/1ppbbpp1/p1n1p1qp/3pPn2/3P4/2P2NP1/PPNBQP1P/2R1KB1R w K - 1 13",
    "r3rbk1/p1qn1p2/3pb1p1/2pn2Bp/1p1P2PP/1P1B1P2/P1P1N2N/R1Q2RK1 w - - 0 21",
    /* Openings */
    "r2qkb1r/pppn1pp1/2n1p2p/3p2PP/3P1P1R/P1N5/1PP2P2/R1BQKB2 b Qkq - 0 12",
    "rnbqkbn1/1pp2p1r/p3p1p1/6Pp/2B4P/2Q1P3/PP1P1P2/RNB1K1NR b KQq - 0 8",
    "rnbqk2r/pp2ppb1/2p2np1/3p4/6P1/3P3N/PPPNP2P/R1BQKBR1 w Qkq - 1 8",
    "rnb1kb1r/pp3ppp/2p1p3/q7/4NQ2/1P6/nBPP1PPP/1K1R1BNR b kq - 3 11",
    "r1bqkb1r/ppp2ppp/2n1p3/4n3/3NP3/3P1N1P/PPPQ1PP1/R1B1KB1R b KQkq - 0 8",
    /* Endings */
    "r5k1/1q3pp1/3b3p/4p3/4P2P/PNnB1N2/5PP1/5QK1 w - - 2 48",
    "8/5p2/7p/6p1/pk3P2/1r5P/2RK1P2/8 b - - 0 48",
    "2n3k1/2K3p1/p7/3R2P1/1P6/5b2/r7/8 w - - 4 51",
    "2k5/pp3R2/8/2P4r/2N1PK2/2P5/2b5/8 w - - 0 49",
    "R7/2p2k1p/7P/1rBr1bP1/1P2pP2/8/5K2/8 w - - 2 47",
    "6k1/5pp1/p5P1/1p2pP2/1q2n2p/5Q1P/4N1K1/8 b - - 0 50",
    "8/8/8/2N1p1k1/1p2Kp2/p3P1p1/3R4/8 w - - 2 56",
    "2k5/2P4R/8/7P/4K3/8/8/3r4 b - - 2 70",
};

const int BENCH_FEN_COUNT = COUNT_OF(BENCH_FENS);
