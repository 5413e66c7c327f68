/* For tests that loop over a table. */
#pragma once

#define CASES(array) ((int)(sizeof(array) / sizeof *(array)))
