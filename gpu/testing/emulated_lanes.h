/* gpu/lanes.cuh for the host. Only one fiber runs at a time, so plain accesses are atomic. */
#pragma once

#include "engine/support/portable.h"
#include "gpu/testing/fibers.h"

struct uint2 {
    uint32_t x, y;
};

struct alignas(16) uint4 {
    uint32_t x, y, z, w;
};

struct alignas(16) ulonglong2 {
    uint64_t x, y;
};

WORKER int lane_index() {
    return current_lane();
}

WORKER void lanes_sync() {
    meet(Meeting::SYNC, 0);
}

WORKER uint32_t lanes_read(uint32_t value, int lane) {
    return meet(Meeting::READ, value).values[lane & 31];
}

WORKER uint32_t lanes_ballot(bool vote) {
    return meet(Meeting::BALLOT, (uint32_t)vote << lane_index()).combined;
}

#define DEFINE_REDUCTION(name, meeting)                                                            \
    WORKER uint32_t lanes_##name(uint32_t value) {                                                 \
        return meet(Meeting::meeting, value).combined;                                             \
    }
DEFINE_REDUCTION(max, MAX)
DEFINE_REDUCTION(min, MIN)
DEFINE_REDUCTION(or, OR)
DEFINE_REDUCTION(xor, XOR)
DEFINE_REDUCTION(add, ADD)
#undef DEFINE_REDUCTION

WORKER uint64_t reverse_bits(uint64_t bits) {
    bits = __builtin_bswap64(bits);
    bits = (bits & 0x0f0f0f0f0f0f0f0fULL) << 4 | (bits >> 4 & 0x0f0f0f0f0f0f0f0fULL);
    bits = (bits & 0x3333333333333333ULL) << 2 | (bits >> 2 & 0x3333333333333333ULL);
    return (bits & 0x5555555555555555ULL) << 1 | (bits >> 1 & 0x5555555555555555ULL);
}

WORKER uint32_t halves_add_clamp(uint32_t value, uint32_t offset, uint32_t limit) {
    int low = clamp_int((int16_t)(value + offset), 0, (int16_t)limit);
    int high = clamp_int((int16_t)((value >> 16) + (offset >> 16)), 0, (int16_t)(limit >> 16));
    return (uint32_t)(high << 16 | low);
}

template <bool HIGH> WORKER uint32_t halves_dot(uint32_t halves, uint32_t bytes, uint32_t sum) {
    if (HIGH) bytes >>= 16;
    return sum + (halves & 0xffff) * (int8_t)bytes + (halves >> 16) * (int8_t)(bytes >> 8);
}

WORKER uint32_t halves_product(uint32_t halves, uint32_t sum) {
    return sum + (halves & 0xffff) * (halves >> 16);
}

WORKER uint32_t bytes_dot(uint32_t inputs, uint32_t weights, uint32_t sum) {
    for (int bit = 0; bit < 32; bit += 8) sum += (inputs >> bit & 0xff) * (int8_t)(weights >> bit);
    return sum;
}

WORKER uint32_t pick_bytes(uint32_t low, uint32_t high, uint32_t choice) {
    uint64_t bytes = (uint64_t)high << 32 | low;
    uint32_t picked = 0;
    for (int i = 0; i < 4; i++) picked |= (bytes >> 8 * (choice >> 4 * i & 7) & 0xff) << 8 * i;
    return picked;
}

WORKER uint4 load_constant_if(const uint4 *place, bool wanted) {
    return wanted ? *place : uint4{};
}

template <typename T> WORKER T load_constant(const T *place) {
    return *place;
}

template <typename T> WORKER void store_fresh(T *place, T value) {
    *place = value;
}

#define load_fresh load_constant
#define store_mail store_fresh

/* Lets an emulated host write its mail between the loads of two lanes. */
inline std::function<void()> on_loading_mail;

template <typename T> WORKER T load_mail(const T *place) {
    if (on_loading_mail) on_loading_mail();
    return *place;
}

WORKER uint32_t word_load(const uint32_t *word) {
    return load_constant(word);
}

WORKER void word_store(uint32_t *word, uint32_t value) {
    store_fresh(word, value);
}

WORKER uint64_t long_load(const uint64_t *word) {
    return load_constant(word);
}

WORKER void long_store(uint64_t *word, uint64_t value) {
    store_fresh(word, value);
}

WORKER uint32_t word_add(uint32_t *word, uint32_t amount) {
    return (*word += amount) - amount;
}

WORKER uint32_t word_and(uint32_t *word, uint32_t mask) {
    uint32_t old = *word;
    *word &= mask;
    return old;
}

WORKER bool word_claim(uint32_t *word, uint32_t value) {
    if (*word) return false;
    *word = value;
    return true;
}

WORKER void word_raise(uint32_t *word, uint32_t value) {
    if (value > *word) *word = value;
}

WORKER void long_add(uint64_t *word, uint64_t amount) {
    *word += amount;
}

WORKER void lane_publish() {}

/* Lets an emulated device hold mail back for as long as the memory model allows. */
inline std::function<void()> on_acquiring_mail;

WORKER void lane_acquire_mail() {
    if (on_acquiring_mail) on_acquiring_mail();
}

WORKER void prefetch(const void *) {}

/* Each look at the clock takes a millisecond, so a launch ends after so many looks. */
constexpr uint32_t EMULATED_TICK = 1000000;
inline uint32_t emulated_nanoseconds;

WORKER uint32_t nanoseconds_now() {
    if (lane_index() == 0) emulated_nanoseconds += EMULATED_TICK;
    return emulated_nanoseconds;
}

WORKER uint32_t cycles_now() {
    return 0;
}

WORKER void nap(uint32_t) {}
