#pragma once

// Include this before any Highway header. It leaves AVX-512, AVX2, SSE4, NEON and plain scalar
// code to choose from at run time. Each further target would compile the file once more, and SVE's
// vectors cannot stand in arrays.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
