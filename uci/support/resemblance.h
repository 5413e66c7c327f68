/* What a piece of text was meant to be. A mistyped move or position must get an error, while other
 * words around it can be passed over. */
#pragma once

#include <stdbool.h>

/* In coordinates or SAN, legal or not. */
bool resembles_move(const char *word);
