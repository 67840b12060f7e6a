// The scene that `load` uses when it is given none.
#include "turntable.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define STACK_HEIGHT 4
#define STACK_SPACING_M 3.0
// Room for stacks that fall.
#define MARGIN_M 20.0
// The outermost stack's speed. Turning at it takes far less than would slide or tip a stack.
#define RIM_SPEED_M_S 1.0

char *turntable_scene(uint32_t cubes)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;

    uint32_t side = (uint32_t)ceil(sqrt(ceil((double)cubes / STACK_HEIGHT)));
    double half_width = side * STACK_SPACING_M / 2;
    double spin = RIM_SPEED_M_S / hypot(half_width, half_width);
    fprintf(out,
            "{\"sleep\":false,\"bodies\":[{\"name\":\"turntable\",\"motion\":\"kinematic\","
            "\"position\":[0,-1,0],\"angular_velocity\":[0,%.9g,0],"
            "\"shapes\":[{\"box\":{\"half_extents\":[%g,1,%g]}}]}",
            spin, half_width + MARGIN_M, half_width + MARGIN_M);
    for (uint32_t i = 0; i < cubes; i++) {
        uint32_t stack = i / STACK_HEIGHT, row = stack / side;
        double x = (stack % side + 0.5) * STACK_SPACING_M - half_width;
        double z = (row + 0.5) * STACK_SPACING_M - half_width;
        fprintf(out,
                ",{\"position\":[%g,%g,%g],\"velocity\":[%.9g,0,%.9g],"
                "\"angular_velocity\":[0,%.9g,0],\"mass\":10,"
                "\"shapes\":[{\"box\":{\"half_extents\":[0.5,0.5,0.5]}}]}",
                x, i % STACK_HEIGHT + 0.5, z, spin * z, -spin * x, spin);
    }
    fputs("]}", out);
    bool failed = ferror(out);
    if (fclose(out) == 0 && !failed)
        return text;
    free(text);
    return NULL;
}
