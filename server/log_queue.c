// A bounded list of log lines, and the thread that writes them.
#include "log_queue.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

#include <uv.h>

#include "room/tick_clock.h"

#define FLUSH_PATIENCE_NS NS_PER_S

typedef struct queued_line {
    STAILQ_ENTRY(queued_line) link;
    size_t size;
    char text[];
} queued_line;

struct log_queue {
    logger queueing;
    int descriptor;
    pthread_t thread;

    uv_mutex_t lock;
    uv_cond_t changed;
    /// A line stays here until it has been written.
    STAILQ_HEAD(, queued_line) lines;
    size_t queued_bytes;
    /// Once one is lost, all are until the queue is empty, so that there is one gap to report.
    size_t lost_lines;
    bool stopping;
};

/// Needs the lock. Returns false if the line does not fit.
static bool append(log_queue *self, const char *text, size_t size)
{
    queued_line *line =
        self->queued_bytes + size <= LOG_QUEUE_BYTES ? malloc(sizeof *line + size) : NULL;
    if (!line)
        return false;
    line->size = size;
    memcpy(line->text, text, size);
    STAILQ_INSERT_TAIL(&self->lines, line, link);
    self->queued_bytes += size;
    return true;
}

static void enqueue(void *user, const char *text, size_t size)
{
    log_queue *self = user;
    uv_mutex_lock(&self->lock);
    if (self->lost_lines > 0 || !append(self, text, size))
        self->lost_lines++;
    uv_cond_broadcast(&self->changed);
    uv_mutex_unlock(&self->lock);
}

// The thread

/// One line to a write, which a pipe keeps whole among those of other writers.
static void write_line(int descriptor, const queued_line *line)
{
    for (size_t done = 0; done < line->size;) {
        const ssize_t written = write(descriptor, line->text + done, line->size - done);
        if (written > 0)
            done += (size_t)written;
        else if (written < 0 && (errno == EAGAIN || errno == EINTR))
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        else
            return;
    }
}

static void append_notice(void *user, const char *text, size_t size)
{
    append(user, text, size);
}

static void *write_lines(void *user)
{
    log_queue *self = user;
    uv_mutex_lock(&self->lock);
    while (!self->stopping) {
        queued_line *first = STAILQ_FIRST(&self->lines);
        if (first) {
            uv_mutex_unlock(&self->lock);
            write_line(self->descriptor, first);
            uv_mutex_lock(&self->lock);
            STAILQ_REMOVE_HEAD(&self->lines, link);
            self->queued_bytes -= first->size;
            free(first);
        } else if (self->lost_lines > 0) {
            log_line(&(logger){append_notice, self}, LOG_WARNING,
                     "the log was not read in time; lines lost: %zu", self->lost_lines);
            self->lost_lines = 0;
        } else {
            uv_cond_broadcast(&self->changed);
            uv_cond_wait(&self->changed, &self->lock);
        }
    }
    uv_mutex_unlock(&self->lock);
    return NULL;
}

// The queue

log_queue *log_queue_start(int descriptor)
{
    log_queue *self = calloc(1, sizeof *self);
    if (self && uv_mutex_init(&self->lock) == 0) {
        self->queueing = (logger){enqueue, self};
        self->descriptor = descriptor;
        STAILQ_INIT(&self->lines);
        if (uv_cond_init(&self->changed) == 0) {
            if (pthread_create(&self->thread, NULL, write_lines, self) == 0)
                return self;
            uv_cond_destroy(&self->changed);
        }
        uv_mutex_destroy(&self->lock);
    }
    free(self);
    return NULL;
}

const logger *log_queue_logger(const log_queue *self)
{
    return &self->queueing;
}

static bool is_drained(const log_queue *self)
{
    return STAILQ_EMPTY(&self->lines) && self->lost_lines == 0;
}

bool log_queue_flush(log_queue *self)
{
    const uint64_t end_ns = uv_hrtime() + FLUSH_PATIENCE_NS;
    uv_mutex_lock(&self->lock);
    for (uint64_t now_ns = uv_hrtime(); !is_drained(self) && now_ns < end_ns; now_ns = uv_hrtime())
        (void)uv_cond_timedwait(&self->changed, &self->lock, end_ns - now_ns);
    const bool drained = is_drained(self);
    uv_mutex_unlock(&self->lock);
    return drained;
}

void log_queue_stop(log_queue *self)
{
    if (!log_queue_flush(self)) {
        pthread_detach(self->thread);
        return;
    }
    uv_mutex_lock(&self->lock);
    self->stopping = true;
    uv_cond_broadcast(&self->changed);
    uv_mutex_unlock(&self->lock);
    pthread_join(self->thread, NULL);
    uv_cond_destroy(&self->changed);
    uv_mutex_destroy(&self->lock);
    free(self);
}
