// Preloaded into the server, it keeps the file $HEAP_PROBE_FILE up to date with the bytes that are
// allocated. Resident memory alone hides a small leak, which first fills the heap's gaps.
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

static int file;

static void *report(void *unused)
{
    for (;;) {
        const struct mallinfo2 heap = mallinfo2();
        const uint64_t bytes = heap.uordblks + heap.hblkhd;
        if (pwrite(file, &bytes, sizeof bytes, 0) != (ssize_t)sizeof bytes)
            abort();
        sleep(1);
    }
    return unused;
}

__attribute__((constructor)) static void start(void)
{
    const char *path = getenv("HEAP_PROBE_FILE");
    pthread_t thread;
    file = path ? open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (file < 0 || pthread_create(&thread, NULL, report, NULL) != 0)
        abort();
}
