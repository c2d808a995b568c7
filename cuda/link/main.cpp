/* The host program of the runtime's modes. Its constructor calls into the C++ and maths libraries,
 * so that the flags which choose their static or shared forms have something to link. */
#include <math.h>

#include "grid.h"

static volatile double exponent = 1;
static const double *const constructed = new double(exp(exponent));

int main()
{
    say("step", "main");
    if (constructed && fabs(*constructed - M_E) < 1e-9)
        return grid_run();
    say("problem", "a constructor did not run, or the maths library gave a wrong result");
    return 1;
}
