// Counts what a workspace takes from the C library.
#include "workers/scratch_space.h"

#include <errno.h>
#include <stdlib.h>

static void *allocate(void *user, size_t size, size_t alignment)
{
    scratch_space *self = user;
    if (size > self->limit_bytes - self->used_bytes) {
        // By this a room's error tells a limit from a machine that has no memory.
        errno = ENOBUFS;
        return NULL;
    }
    void *block = aligned_alloc(alignment, size);
    if (block)
        self->used_bytes += size;
    return block;
}

static void release(void *user, void *block, size_t size)
{
    ((scratch_space *)user)->used_bytes -= size;
    free(block);
}

bool scratch_space_open(scratch_space *self, orr_simd simd, orr_task_runner runner,
                        size_t limit_bytes, orr_error *error)
{
    *self = (scratch_space){.def = orr_default_workspace(),
                            .limit_bytes = SIZE_MAX,
                            .kept_bytes = ORDINARY_SCRATCH_BYTES};
    if (limit_bytes)
        self->limit_bytes =
            limit_bytes > ORDINARY_SCRATCH_BYTES ? limit_bytes : ORDINARY_SCRATCH_BYTES;
    self->def.allocator = (orr_allocator){allocate, release, self};
    self->def.task_runner = runner;
    self->def.simd = simd;
    return orr_workspace_create(&self->def, &self->workspace, error) == ORR_OK;
}

void scratch_space_close(scratch_space *self)
{
    orr_workspace_destroy(self->workspace);
    self->workspace = NULL;
}

void scratch_space_renew(scratch_space *self)
{
    orr_workspace *fresh = NULL;
    if (orr_workspace_create(&self->def, &fresh, NULL) != ORR_OK)
        return;
    orr_workspace_destroy(self->workspace);
    self->workspace = fresh;
}
