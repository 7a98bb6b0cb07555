// Ends quickjs.c, so that these files see all of its private types and functions.

#include "snapshot.c"
#include "binding.c"
